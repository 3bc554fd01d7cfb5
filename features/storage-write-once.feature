Feature: Archives are write-once
  A lock that an administrator can lift, such as GOVERNANCE mode or an unlocked policy, does not count.

  Scenario: The lock holds for the whole floor
    Then every archive of a write-once class is locked for as long as its floor
