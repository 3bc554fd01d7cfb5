control "erasure-receipted" {
  title     = "Every copy confirms each erasure, truthfully and in time"
  statement = "Each erasure request that is due has a receipt from every declared copy, no receipt says done while the data remains in the database, and the times from request to receipt are within the declared levels."
  remedy    = "Finish the open erasures, and have each copy write its receipt only after the data is gone."
  soc2 = {
    "P4.3" = "Requests for disposal are tracked to their end in each copy."
    "C1.2" = "Disposal takes place within the time that was promised."
  }
  iso27001 = {
    "A.5.34" = "People's requests are followed up and closed in time."
    "A.8.10" = "Each deletion leaves a record, and the record is held against the data."
  }
  gdpr = {
    "17(1)" = "Measures the delay between a request and its erasure."
    "12(3)" = "Shows that requests are acted on within the declared period."
  }
}
