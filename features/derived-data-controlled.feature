Feature: Derived data is coarse, fresh and retrained

  Scenario: Aggregates
    Then no cell of an aggregate stands for fewer people than its minimum

  Scenario: Features
    Then every feature was computed within its bound

  Scenario: Training sets
    Then every training set was taken within its window
    And no training set predates an erasure that is past its retraining deadline
