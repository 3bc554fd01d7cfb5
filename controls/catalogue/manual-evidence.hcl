control "manual-evidence" {
  title     = "Manual evidence is on file and current"
  statement = "Each document that stands in for an automated test exists, has an owner and a date, and has not expired. Its content is the owner's word, and is not verified."
  remedy    = "Have the owner renew the document, then update its date and expiry."
  soc2      = { "CC5.3" = "Procedures that people carry out leave a dated record with an owner." }
  iso27001  = { "A.5.36" = "Shows that the records of manual reviews are kept up to date." }
}
