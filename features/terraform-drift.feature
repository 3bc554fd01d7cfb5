Feature: Cloud stores are as their code says
  The code says what is meant, and the state what Terraform last saw.

  Scenario: Code and state agree
    Then every cloud store is in the state as it is in the code
