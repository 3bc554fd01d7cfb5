Feature: Database access is what was approved

  Scenario: Effective privileges are held against the approvals
    Then every role that can log in is approved for the classified data within its reach

  Scenario: Memberships and attributes are held against the approvals
    Then every role's memberships are approved
    And every superuser, and every role that bypasses row security, creates roles or replicates, is approved as such
