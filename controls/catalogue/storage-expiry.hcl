control "storage-expiry" {
  title     = "Cloud stores expire what they hold"
  statement = "Every cloud store removes its objects, old versions, unfinished uploads, logs, messages and backups within its class's ceiling."
  remedy    = "Give each store a lifecycle rule or a retention period that covers all that it holds."
  soc2 = {
    "C1.2" = "Confidential data in cloud stores is disposed of without anyone acting."
    "P4.3" = "Personal data and its old versions are disposed of on a schedule."
  }
  iso27001 = {
    "A.8.10" = "Stores delete information when its period ends."
  }
  gdpr = {
    "5(1)(e)" = "No stored copy outlives its purpose."
  }
  pci = {
    "3.2.1" = "Stored account data is removed at the end of its period."
  }
}
