resource "google_storage_bucket" "uploads" {
  name     = "example-uploads"
  location = "europe-west1"
}
