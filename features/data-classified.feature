Feature: Every column has a class
  The relations come from the database's own catalog, so a table that nobody mentioned is found too:
  partitions, inheritance children, materialised views, unlogged tables and leftovers of a migration.

  Scenario: Every relation that stores rows
    Then every column of every table has a class

  @may-be-empty
  Scenario: Columns whose name or type suggests personal data
    Then no column that looks personal merely inherits a class that is not
