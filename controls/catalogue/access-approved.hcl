control "access-approved" {
  title     = "Database access is what was approved"
  statement = "Every role's effective privileges on classified data, its memberships and its special attributes are among those that were approved."
  remedy    = "Revoke what is not needed, and record the rest in the access block through a reviewed change."
  soc2 = {
    "CC6.1" = "Logical access to classified data is restricted."
    "CC6.2" = "Each account's access was authorised."
    "CC6.3" = "Access follows roles and least privilege, and is reviewed on every run."
  }
  iso27001 = {
    "A.5.15" = "The rules of access are stated and tested."
    "A.5.18" = "Access rights are reviewed against their approval."
    "A.8.2"  = "Superusers and other privileged roles are listed and approved."
    "A.8.3"  = "Access to information follows its class."
  }
  gdpr  = { "25(2)" = "Personal data is accessible only to those who were approved for it." }
  pci   = { "7.2.2" = "Privileges are those assigned.", "7.2.4" = "Accounts' privileges are reviewed.", "7.2.5" = "Application accounts are included." }
  hipaa = { "164.312(a)(1)" = "Only roles that were granted access have it.", "164.308(a)(4)(ii)(C)" = "Rights of access are reviewed." }
}
