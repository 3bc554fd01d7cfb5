Feature: Audit logs record all that they should

  Scenario: Records and events are matched by key
    Then the records and events of every declared pair match one to one

  Scenario: Changed rows are matched with events
    Then each change to an audited table has an event with its actor, action and target

  Scenario: The gaps between rows are measured
    Then no log is silent for longer than declared
