Feature: The database refuses connections without TLS

  Scenario: The server's own rules are read
    Then no client on another host can connect without TLS
