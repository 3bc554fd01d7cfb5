Feature: Nothing goes before its time
  Each run counts the rows of each age, and signs the counts with a fingerprint of those rows. The next run compares the ones
  still within the floor, so ordinary expiry raises no alarm and new rows hide no loss. The first run has nothing to compare with.

  Scenario: The rows that the last run counted
    Then no row has gone before its floor

  Scenario: The rows that await their purge
    Then no row marked as deleted has gone before purge_after

  Scenario: The declared periods
    Then no ceiling or setting allows less than a floor
