Feature: Every subprocessor is approved for the data it gets

  Scenario: The register is complete
    Then every vendor has a region, its data classes and a deletion term

  Scenario: The terms keep the company's own promises
    Then every vendor deletes within the erasure deadline
    And every vendor outside the places of its classes has a transfer mechanism

  Scenario: Assurance is current
    Then every vendor has a current attestation
