control "egress-registered" {
  title     = "Data can leave only for registered vendors"
  statement = "Outbound traffic is denied by default, and every destination that the configuration allows outside private ranges lies within the register of subprocessors. The evidence is configuration, not observed traffic."
  remedy    = "Deny egress by default. Narrow each rule to the vendor's own names or ranges, and register the vendor."

  soc2 = {
    "CC6.6" = "The system's boundary is closed to outbound connections that no rule names."
    "CC6.7" = "Information can be sent only to approved outside parties."
    "CC9.2" = "The list of vendors is reconciled with what the network allows."
    "CC2.1" = "The inventory of outbound flows is made from the configuration itself."
    "P6.4"  = "Personal information can reach only third parties that are in the register."
  }
  iso27001 = {
    "A.8.20" = "Networks restrict outbound traffic to named destinations."
    "A.5.19" = "Every supplier that can receive data is identified."
    "A.5.21" = "Outside services in the supply chain are known from the rules that admit them."
  }
  gdpr = {
    "28" = "Data can reach only processors that the company has engaged."
    "30" = "The record of recipients is held against the network's rules."
  }
  pci = {
    "1.3.2"  = "Outbound traffic is limited to what is needed, and the rest is denied."
    "12.8.1" = "The list of service providers covers every allowed destination."
  }
  hipaa = {
    "164.308(b)" = "Only listed business associates can be reached."
  }
}
