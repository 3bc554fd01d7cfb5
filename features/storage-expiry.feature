Feature: Cloud stores expire what they hold
  A copy that outlives its source is still data. Each store's settings are read from Terraform.

  Scenario: No copy outlives its class
    Then every cloud store expires all that it holds within its class
