control "copies-expire" {
  title     = "No copy outside the database outlives its class"
  statement = "No object, old version, unfinished upload or search document is older than its class allows, and every cache key expires within its class, legal holds aside. The stores themselves are read; no lifecycle rule is trusted."
  remedy    = "Delete what is overdue, and repair the rule or the job that should have."
  soc2 = {
    "C1.1" = "Copies of confidential data are kept for a declared period."
    "C1.2" = "The copies are gone once that period has ended."
    "P4.2" = "Copies of personal information are kept no longer than declared."
  }
  iso27001 = {
    "A.8.10" = "Information that is no longer needed has left the other stores too."
    "A.5.34" = "Copies of personal data have a limit, and keep to it."
  }
  gdpr = { "5(1)(e)" = "No copy outlives its declared limit." }
  pci  = { "3.2.1" = "Data past its period is looked for outside the database too." }
}
