control "retention-ceiling" {
  title     = "Nothing outlives its class"
  statement = "No row or column value is older than its class, its own deadline or its own period allows, holds and exemptions aside. The rows themselves are counted; no job's report is trusted."
  remedy    = "Delete what is overdue, and repair the job that should have. `assay expiry-sql` prints SQL that does it."
  soc2 = {
    "C1.1" = "Confidential data is kept for a declared period."
    "C1.2" = "Data is gone once that period has ended."
    "P4.2" = "Personal information is kept no longer than declared."
  }
  iso27001 = {
    "A.8.10" = "Information that is no longer needed has been deleted."
    "A.5.33" = "Records follow their retention schedule."
    "A.5.34" = "Personal data has a limit, and keeps to it."
  }
  gdpr = { "5(1)(e)" = "No record outlives its declared limit." }
  pci  = { "3.2.1" = "Stored data past its period is looked for at each run." }
}
