control "storage-write-once" {
  title     = "Archives are write-once"
  statement = "Every archive of a write-once class has a lock that nobody can lift, for at least the class's floor."
  remedy    = "Use S3 Object Lock in COMPLIANCE mode, or a locked retention or immutability policy, as long as min_age."
  soc2 = {
    "CC7.2" = "The records that monitoring rests on cannot be rewritten."
    "C1.1"  = "Records that must be kept cannot be removed early."
    "PI1.5" = "Stored records stay complete."
  }
  iso27001 = {
    "A.8.15" = "Archived logs are protected from change."
    "A.5.33" = "Records are protected from loss and falsification."
  }
  gdpr = {
    "32" = "Archived records keep their integrity."
  }
  pci = {
    "10.3.2" = "Audit logs cannot be modified."
    "10.5.1" = "Audit logs cannot be removed before their floor."
  }
  hipaa = {
    "164.312(c)(1)" = "Archives cannot be altered or destroyed improperly."
  }
}
