control "log-chain-intact" {
  title     = "The application's hash chains verify"
  statement = "Where the application chains its log rows by hashes, each hash follows from its row and from the hash before it."
  remedy    = "Find the first row that does not compute, and establish who changed, removed or inserted rows there."
  soc2      = { "CC7.2" = "A rewritten log record shows.", "PI1.5" = "Stored records are shown to be unchanged." }
  iso27001  = { "A.8.15" = "The log's own protection against tampering is verified.", "A.5.28" = "The chain preserves the log as evidence." }
  pci       = { "10.3.4" = "A change to existing log data is detected." }
  hipaa     = { "164.312(c)(1)" = "Improper alteration of records is detected." }
}
