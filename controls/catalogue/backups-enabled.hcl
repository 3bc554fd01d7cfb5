control "backups-enabled" {
  title     = "Cloud stores are backed up"
  statement = "Every database, disk and bucket of a class with backups has them, and recovers to a point in time where the class asks for it."
  remedy    = "Turn on the store's backups, versioning or point-in-time recovery."
  soc2 = {
    "A1.2" = "Backups are configured for the data that needs them."
  }
  iso27001 = {
    "A.8.13" = "Backup copies are made as the class requires."
  }
  hipaa = {
    "164.308(a)(7)(ii)(A)" = "Retrievable copies are made."
  }
}
