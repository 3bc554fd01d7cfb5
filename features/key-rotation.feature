Feature: Encryption keys rotate
  A key is judged by its own class, and by that of each store that names it.

  Scenario: Keys are replaced on a schedule
    Then every key rotates as often as the classes that it protects ask
