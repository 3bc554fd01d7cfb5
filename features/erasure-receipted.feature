Feature: Every copy confirms each erasure, truthfully and in time
  A receipt is a copy's own word. Where the copy is one that assay reads, that word is held against the data.

  Scenario: No copy is forgotten
    Then every request that is due has a receipt from each copy that says done

  Scenario: The receipts are true
    Then no receipt says done while the subject's data remains
    And no receipt says done while a bucket, cache, search index or other store holds the subject's data

  Scenario: The copies converge in time
    Then the 99th percentile and the worst of the times from request to receipt are within the declared levels
