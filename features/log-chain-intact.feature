Feature: The application's hash chains verify

  Scenario: Each hash is computed again
    Then every declared hash chain computes
