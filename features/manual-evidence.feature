Feature: Manual evidence is on file and current
  The bundle records each document's digest, so that the auditor can match it with the copy that is handed over.

  Scenario: Every declared document
    Then each piece of manual evidence is on file and has not expired
