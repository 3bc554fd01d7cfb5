control "encryption-at-rest" {
  title     = "Cloud stores are encrypted at rest"
  statement = "Every cloud store of a personal class, or of one that asks for it, is encrypted at rest, with the customer's own key where the class says so."
  remedy    = "Turn on the store's encryption; some stores must be made anew for that."
  soc2 = {
    "CC6.1" = "Stolen storage cannot be read."
  }
  iso27001 = {
    "A.8.24" = "Stored data is encrypted."
  }
  gdpr = {
    "32(1)(a)" = "Stored personal data is encrypted."
  }
  pci = {
    "3.5.1" = "Storage is encrypted, which alone does not meet 3.5.1.2 on servers."
  }
  hipaa = {
    "164.312(a)(2)(iv)" = "Stored health data is encrypted."
  }
}
