Feature: Data lies only where its class allows
  A region is judged by where it really is: London and Zurich are not in the EU.

  Scenario: Cloud stores
    Then every cloud store, with its replicas and backups, lies where its class allows

  Scenario: Live databases
    Then every database, with its standbys, subscriptions and foreign servers, lies where the classes of its tables allow

  Scenario: Tenants
    Then every tenant's rows lie in that tenant's region
