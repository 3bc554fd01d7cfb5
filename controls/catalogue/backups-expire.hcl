control "backups-expire" {
  title     = "Backups expire before the longest ceiling"
  statement = "The backups of every class that has them expire sooner than the longest ceiling of any class."
  remedy    = "Shorten the backups' retention."
  soc2 = {
    "C1.2" = "Backups do not keep what has been disposed of."
    "P4.3" = "Erased personal data leaves the backups in a bounded time."
  }
  iso27001 = {
    "A.8.10" = "Deleted information ages out of backups."
    "A.8.13" = "Backups have a defined retention."
  }
  gdpr = {
    "5(1)(e)" = "Backups do not prolong storage."
    "17(1)"   = "Erased data leaves the backups in a bounded time."
  }
  pci = {
    "3.2.1" = "Account data in backups has a limited life."
  }
}
