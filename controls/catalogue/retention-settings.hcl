control "retention-settings" {
  title     = "The application's own periods agree with the policy"
  statement = "Each retention period that the application keeps in a table of its own lies between the floor and the ceiling of its class."
  remedy    = "Correct the application's setting, or change the declared class."
  soc2 = {
    "C1.1" = "The period that the system applies is the one that was approved."
    "P4.2" = "An operator's change cannot move a period unnoticed."
  }
  iso27001 = { "A.5.33" = "The retention schedule and its implementation agree." }
  gdpr     = { "5(1)(e)" = "The application is not set to keep data longer than declared." }
}
