Feature: What was expired leaves the disk
  PostgreSQL keeps a deleted row in the table's files until vacuum can remove it. Counts of dead rows are the server's estimates.

  Scenario: Every table that expires rows
    Then no table that expires rows is bloated with dead ones
    And no detached partition is left undeclared

  Scenario: Every database with such a table
    Then no old transaction or replication slot blocks clean-up
