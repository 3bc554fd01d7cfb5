Feature: Backups expire before the longest ceiling
  Backups are never edited, so erased data leaves them only when they expire.

  Scenario: No backup outlives every class
    Then every backup expires sooner than the longest ceiling
