Feature: Drills, reviews and rotations are up to date

  Scenario: No duty is overdue
    Then each drill, review and rotation was last done within its period
