control "log-append-only" {
  title     = "The application cannot rewrite its audit logs"
  statement = "No role that the application uses has any way, direct or indirect, to change or remove a row of a table that is declared append-only."
  remedy    = "Let a separate role own the log, grant the application only INSERT and SELECT, and close each path with the SQL in its finding."
  soc2 = {
    "CC7.2" = "Monitoring can rely on records that the monitored system cannot rewrite."
    "CC6.1" = "Logical access to the log is limited to adding and reading."
    "PI1.5" = "Stored records are protected from change."
  }
  iso27001 = {
    "A.8.15" = "Logs are protected from those whose actions they record."
    "A.5.28" = "A log that cannot be rewritten can serve as evidence."
  }
  gdpr  = { "32" = "The integrity of the record of processing is protected." }
  pci   = { "10.3.2" = "The application cannot modify the audit log." }
  hipaa = { "164.312(b)" = "The record of activity is protected.", "164.312(c)(1)" = "Records cannot be improperly altered or destroyed." }
}
