Feature: Nothing outlives its class
  Every row of every table with a limit is tested inside the database; nothing is sampled.
  A row is overdue when its clock, plus the class's max_age and grace, lies before the time of the run.
  Rows under a legal hold, and exempt ones, are counted and shown apart.

  Scenario: Every table with a ceiling
    Then no row or column value outlives its class
