control "collector-read-only" {
  title     = "assay's own role can only read"
  statement = "The role that collects the evidence has no privilege, ownership or membership with which it could change the audited database."
  remedy    = "Connect with a role of its own: `assay grants` prints the SQL. Revoke from PUBLIC any write, CREATE on schemas, and EXECUTE on definer functions that write."
  soc2      = { "CC6.3" = "The audit tool has the least privilege that its job needs." }
  iso27001  = { "A.8.34" = "Audit tests cannot alter the live system.", "A.8.2" = "No privileged role is used for a routine job." }
}
