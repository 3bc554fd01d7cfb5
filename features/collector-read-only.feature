Feature: assay's own role can only read
  Functions that run with their owner's rights are not followed here. Every statement that assay runs
  is in a read-only transaction, which is rolled back.

  Scenario: Privileges, ownership and memberships
    Then the role that assay reads with can change nothing
