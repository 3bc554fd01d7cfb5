control "encryption-in-transit" {
  title     = "Cloud stores refuse unencrypted connections"
  statement = "Every cloud store of a class that asks for it refuses connections without TLS."
  remedy    = "Require TLS in the store's settings, parameters or policy."
  soc2 = {
    "CC6.7" = "Data is protected while it is transmitted."
    "CC6.1" = "Connections to stores are encrypted."
  }
  iso27001 = {
    "A.8.24" = "Connections use TLS."
    "A.5.14" = "Information is protected in transfer."
  }
  gdpr = {
    "32(1)(a)" = "Personal data is encrypted in transit."
  }
  pci = {
    "4.2.1" = "Unencrypted connections are refused."
  }
  hipaa = {
    "164.312(e)(2)(ii)" = "Health data is encrypted in transit."
  }
}
