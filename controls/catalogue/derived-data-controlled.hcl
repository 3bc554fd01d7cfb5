control "derived-data-controlled" {
  title     = "Derived data is coarse, fresh and retrained"
  statement = "No cell of an aggregate is small enough to point to a person, features and training sets are no older than their bounds, and training sets are taken again after an erasure."
  remedy    = "Suppress or merge the small cells; compute the features again; take a new training set and delete the old one."
  soc2      = { "P4.1" = "What is computed from personal data cannot single a person out.", "P4.3" = "An erasure reaches the training sets too." }
  iso27001  = { "A.8.11" = "Aggregates mask the people behind them.", "A.8.10" = "Old snapshots of erased people are deleted." }
  gdpr      = { "5(1)(e)" = "Derived copies are kept for a bounded time." }
}
