Feature: Cloud stores refuse unencrypted connections
  To offer TLS is not enough: the store must refuse anything else.

  Scenario: Plain connections are refused
    Then every cloud store of a class that needs it refuses connections without TLS
