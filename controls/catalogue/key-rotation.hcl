control "key-rotation" {
  title     = "Encryption keys rotate"
  statement = "Every customer-managed key rotates automatically, as often as the classes that it protects ask."
  remedy    = "Turn on automatic rotation with a short enough period."
  soc2 = {
    "CC6.1" = "One key protects data for a bounded time."
  }
  iso27001 = {
    "A.8.24" = "Keys are replaced on a schedule."
  }
  gdpr = {
    "32" = "A lost key exposes a bounded span of data."
  }
  pci = {
    "3.7.4" = "Keys change at the end of their period."
  }
}
