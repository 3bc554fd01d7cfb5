control "duties-fresh" {
  title     = "Drills, reviews and rotations are up to date"
  statement = "Each declared duty was last carried out within its period."
  remedy    = "Carry out the duty, and record it."
  soc2      = { "CC5.3" = "Recurring procedures are carried out on time.", "CC4.1" = "Drills and reviews recur at the promised interval." }
  iso27001  = { "A.5.36" = "Shows that recurring duties set by policy are kept." }
}
