Feature: Cloud stores are backed up
  This shows that backups are configured, not that a restore has been tested.

  Scenario: Backups exist
    Then every cloud store of a class with backups is backed up
    And every cloud store of a class with point-in-time backups recovers to any moment
