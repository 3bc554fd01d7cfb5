Feature: No copy outside the database outlives its class
  Every item of every store with a limit is tested; nothing is sampled. An object ages from the time of its writing,
  and a document by its declared date. A cache key has no age, so its time to live must end within the class.
  Items of a subject under a legal hold are counted apart. A vendor's word is marked as attested.

  Scenario: Every store with a ceiling
    Then nothing in a bucket, cache, search index or other store outlives its class
