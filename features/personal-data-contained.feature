Feature: Logs and other columns hold no stray personal data
  Personal data in a column of another class escapes that class's ceiling, and its readers are not the ones who were approved.

  Scenario: Every row of every such column
    Then no column whose class is not personal holds an address, a card number, an IP address or a declared pattern
