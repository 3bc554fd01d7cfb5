# Only the requirements that automated evidence can bear on. The titles are assay's own summaries.
framework "pci" {
  title = "PCI DSS 4"
  criteria = {
    "1.3.2"   = "Outbound traffic is limited to what is needed"
    "3.2.1"   = "Account data is kept briefly, then deleted"
    "3.3.1"   = "Authentication data is not kept after authorisation"
    "3.4.1"   = "Card numbers are masked on display"
    "3.5.1"   = "Stored card numbers are unreadable"
    "3.5.1.2" = "Disk encryption alone is not enough on fixed media"
    "3.7.4"   = "Keys are replaced when their time is up"
    "4.2.1"   = "Card numbers are encrypted on public networks"
    "5.2.1"   = "Malware protection is deployed"
    "5.3.2"   = "Malware scans run"
    "6.5.5"   = "Real card numbers stay out of test systems"
    "7.2.2"   = "Users get the least access that their job needs"
    "7.2.4"   = "User access is reviewed"
    "7.2.5"   = "System accounts get the least access that they need"
    "8.2.6"   = "Idle accounts are shut"
    "10.2.1"  = "Audit logs are on"
    "10.2.2"  = "Log entries say who, what, where and when"
    "10.3.2"  = "Audit logs cannot be altered"
    "10.3.4"  = "A change to an audit log is noticed"
    "10.5.1"  = "Audit logs are kept for a year"
    "10.7.2"  = "A failed security control is noticed"
    "12.5.2"  = "The scope is written down and confirmed"
    "12.8.1"  = "Service providers are listed"
  }
}
