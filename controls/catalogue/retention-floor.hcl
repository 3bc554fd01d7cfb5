control "retention-floor" {
  title     = "Nothing goes before its time"
  statement = "Rows that an earlier run counted are still there until their minimum age, tables that are kept for ever have not shrunk, soft-deleted rows wait out their grace, and no ceiling or setting allows less than a floor."
  remedy    = "Stop what deletes early, and restore the rows. A loss stays reported until it is waived."
  soc2 = {
    "C1.1"  = "Data is protected from destruction during its retention period."
    "P4.2"  = "Personal information that has to be kept is kept."
    "PI1.5" = "Stored records stay complete."
  }
  iso27001 = {
    "A.5.33" = "Records are protected from loss."
    "A.5.31" = "Statutory periods are met."
  }
  pci   = { "10.5.1" = "Where the table is an audit log, its history is kept for the declared time." }
  hipaa = { "164.316(b)(2)(i)" = "Where the table holds required documentation, it is kept for the declared time." }
}
