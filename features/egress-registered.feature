Feature: Data can leave only for registered vendors
  A destination counts as registered only if all of it lies within the register.

  Scenario: Clusters and proxies
    Then every cluster and proxy is closed by default
    And all that clusters and proxies allow is private or in the register

  Scenario: Cloud networks
    Then every cloud network is closed by default

  @may-be-empty
  Scenario: Cloud firewall rules
    Then all that cloud firewalls allow is private or in the register
