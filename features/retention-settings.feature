Feature: The application's own periods agree with the policy
  An operator can change a period inside the application without any change to the approved policy.

  Scenario: Every declared policy table
    Then the application's own periods agree with their classes
