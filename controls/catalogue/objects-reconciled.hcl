control "objects-reconciled" {
  title     = "Rows and their objects are deleted together"
  statement = "Every row that points at an object in a bucket has that object, and every such object has its row. A bucket takes no part in a transaction, so either can be left behind."
  remedy    = "Delete the objects that have no row, and finish or undo the deletion of the rows that have no object."
  soc2 = {
    "C1.1" = "What the records say is kept is really there."
    "C1.2" = "Deleting a record disposes of its file too."
    "P4.3" = "No file of personal information stays behind its record."
  }
  iso27001 = {
    "A.8.10" = "Deletion reaches the objects as well as the rows."
    "A.5.33" = "No record has lost its file."
  }
  gdpr = { "5(1)(e)" = "No object escapes expiry by losing its row." }
}
