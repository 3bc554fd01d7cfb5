control "log-complete" {
  title     = "Audit logs record all that they should"
  statement = "Declared records and their audit events match one to one, each change to an audited table has an event with actor, action and target, and no log falls silent."
  remedy    = "Write each audit event in the transaction that it describes, and account for every gap."
  soc2      = { "CC7.2" = "Monitoring sees every change.", "CC2.1" = "The information that controls rely on is complete." }
  iso27001  = { "A.8.15" = "Logs of activities are produced without gaps." }
  gdpr      = { "32" = "Changes to personal data can be traced." }
  pci       = { "10.2.1" = "Audit logging is shown to be active.", "10.2.2" = "Each event names who did what to which record, and when." }
  hipaa     = { "164.312(b)" = "Activity in the system is recorded." }
}
