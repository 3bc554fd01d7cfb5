Feature: The steps about files

  Scenario: One file
    Then the file "app.ts" holds "emit"
    And the file "app.ts" lacks "write"
