control "subprocessors-approved" {
  title     = "Every subprocessor is approved for the data it gets"
  statement = "Each vendor in the register has a region, its data classes, a deletion term within the erasure deadline, a current attestation and, where it lies outside a class's places, a transfer mechanism. The register is the company's own word; assay does not read the agreements."
  remedy    = "Complete the vendor's subprocessor block from its agreement and its latest audit report."

  soc2 = {
    "CC9.2" = "Each vendor's location, terms and assurance are recorded and current."
    "P6.4"  = "Vendors that get personal information are bound to delete it in time."
  }
  iso27001 = {
    "A.5.19" = "The information that each supplier receives is recorded."
    "A.5.20" = "Deletion and transfer terms are agreed with each supplier."
    "A.5.22" = "A supplier's attestation is renewed before it expires."
  }
  gdpr = {
    "28" = "Each processor gives guarantees and deletes data within a set term."
    "30" = "Recipients, their countries and their classes of data are recorded."
    "46" = "A transfer outside the allowed places names its safeguard."
  }
  pci = {
    "12.8.1" = "Service providers are listed, with the data that each receives."
  }
  hipaa = {
    "164.308(b)" = "Each business associate's assurances are on record."
  }
}
