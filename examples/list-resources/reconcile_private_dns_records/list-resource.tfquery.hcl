list "reconcile_private_dns_records" "network" {
  provider = reconcile

  config {
    resource_group_name = "network"
  }
}
