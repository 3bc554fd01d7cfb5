control "legal-holds" {
  title     = "Legal holds are justified, reviewed and honoured"
  statement = "Each active hold has a scope, a reason, a requester and a review that is not overdue, and the rows that it held at the last run are still there."
  remedy    = "Complete, review or release the holds, and make every deletion respect them."
  soc2 = {
    "C1.1" = "Held data survives expiry."
    "P4.2" = "Data that is kept past its period has a recorded, reviewed reason."
  }
  iso27001 = {
    "A.5.33" = "Held records are protected from destruction."
    "A.5.31" = "Legal duties to preserve data are met."
    "A.5.28" = "Evidence is preserved."
  }
  gdpr = {
    "17(3)(e)" = "Each exception for legal claims has a reason and is reviewed."
    "18"       = "Restricted data is stored, not deleted."
  }
}
