control "accounts-reviewed" {
  title     = "People's accounts are approved, in use and current"
  statement = "In a recent export of the identity provider, each declared group has only approved members, no active account is dormant, and nobody who has left has one."
  remedy    = "Disable the accounts, or remove them from the group, and export again."
  soc2      = { "CC6.2" = "Accounts are authorised, and removed when they are no longer needed.", "CC6.3" = "Group membership matches its approval." }
  iso27001  = { "A.5.16" = "Identities are disabled at the end of their life.", "A.5.18" = "Group membership is reviewed against its approval." }
  pci       = { "7.2.4" = "User accounts and their groups are reviewed.", "8.2.6" = "Inactive accounts are found." }
  hipaa     = { "164.308(a)(4)(ii)(C)" = "People's access is reviewed and ended." }
}
