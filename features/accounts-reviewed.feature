Feature: People's accounts are approved, in use and current

  Scenario: The identity provider's export is reviewed
    Then every directory export is recent
    And every active member of a declared group is approved for it
    And no active account is dormant
    And nobody who has left has an active account
