Feature: assay's own role can only read
  Besides, every statement that assay runs is in a read-only transaction, which is rolled back.

  Scenario: Privileges, ownership, memberships and definer functions
    Then the role that assay reads with can change nothing
