control "soft-deletion" {
  title     = "Soft deletion marks on time and then purges"
  statement = "Where rows are first marked as deleted, each is marked when it is due and no sooner, and is really gone once the grace has passed."
  remedy    = "Repair the job that marks or purges. `assay expiry-sql` prints SQL for both."
  soc2 = {
    "C1.2" = "A marked row is still stored until it is purged."
    "P4.3" = "Personal information is disposed of, not merely hidden."
  }
  iso27001 = { "A.8.10" = "Deletion is carried through to the stored row." }
  gdpr = {
    "5(1)(e)" = "Marked rows do not stay beyond the grace."
    "17(1)"   = "What a person deleted is really removed."
  }
  pci = { "3.2.1" = "Data past its period cannot be brought back by clearing a flag." }
}
