Feature: Cloud stores are encrypted at rest
  A setting that is absent is judged by the provider's real default.

  Scenario: Stores are encrypted
    Then every cloud store of a class that needs it is encrypted at rest
    And every cloud store of a class with a customer key names one
