control "log-unaltered" {
  title     = "Audit logs have not changed since they were sealed"
  statement = "Every day of an append-only table that an earlier run sealed still has the same rows, apart from those that have passed their retention period."
  remedy    = "Investigate each broken day against a backup, close the way in, and record the outcome in a waiver that names the day."
  soc2 = {
    "CC7.2" = "A change to past log records is detected, whoever made it."
    "CC7.3" = "Events can be evaluated from records that are shown to be intact."
    "PI1.5" = "Stored records are shown to be complete and unchanged."
  }
  iso27001 = {
    "A.8.15" = "Alteration or removal of log records shows."
    "A.5.28" = "Signed seals kept outside the database preserve the log as evidence."
    "A.5.33" = "Records are checked for loss and falsification."
  }
  gdpr  = { "32" = "The integrity of the log is tested regularly." }
  pci   = { "10.3.4" = "Existing log data cannot change without a finding." }
  hipaa = { "164.312(c)(1)" = "Improper alteration or destruction of records is detected." }
}
