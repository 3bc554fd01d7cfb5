system "example" {}

class "customer" {
  jurisdictions = ["EU"]
}

terraform "infra" {
  path  = "."
  class = "customer"
}
