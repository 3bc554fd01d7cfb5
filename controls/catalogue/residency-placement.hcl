control "residency-placement" {
  title     = "Data lies only where its class allows"
  statement = "Every store, replica and backup lies in a region or jurisdiction that its class allows, and each tenant's rows in that tenant's region."
  remedy    = "Move the store or stop the copy; or, where a transfer is lawful and intended, add its place to the class."
  soc2 = {
    "CC2.1" = "The entity knows where its data lies."
    "CC6.7" = "Data moves only to the places that were promised."
  }
  iso27001 = {
    "A.5.23" = "Cloud services are used in approved places only."
    "A.5.31" = "Legal and contractual limits on location are met."
    "A.5.14" = "Replication is a transfer, and is controlled."
    "A.5.34" = "Personal data stays in its declared places."
  }
  gdpr = {
    "44" = "No store or copy makes an undeclared transfer."
    "45" = "Copies stay in the countries that were approved."
    "46" = "A place that needs safeguards shows before it is used."
  }
}
