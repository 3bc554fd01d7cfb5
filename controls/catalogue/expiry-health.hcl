control "expiry-health" {
  title     = "What was expired leaves the disk"
  statement = "Tables that expire rows are not bloated with dead ones, no old transaction or replication slot keeps vacuum from removing them, and no detached partition is left undeclared."
  remedy    = "End what holds back vacuum, vacuum the table, and drop or declare detached partitions."
  soc2 = {
    "C1.2" = "A deleted row stays in the table's files until vacuum removes it."
    "P4.3" = "Disposal is not held up by the database's own housekeeping."
  }
  iso27001 = { "A.8.10" = "Deletion reaches the storage." }
  gdpr     = { "5(1)(e)" = "Expired data does not linger as dead rows or detached partitions." }
}
