list "reconcile_dns_name_resolver" "unmarked" {
  provider = reconcile

  config {
    namespace = "default"
    ownership = "unmarked"
  }
}
