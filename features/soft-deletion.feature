Feature: Soft deletion marks on time and then purges
  A table with deleted_at removes a row in two stages, and each can go wrong by itself.

  Scenario: Marking
    Then every row past its deadline is marked as deleted
    And no row was marked as deleted too early

  Scenario: Purging
    Then no row marked as deleted is still there after the grace
