list "reconcile_private_dns_record_set" "unmarked" {
  provider = reconcile
  # Terraform stops at 100 results unless it is given a limit.
  limit = 25000

  config {
    resource_group_name = "network"
    ownership           = "unmarked"
  }
}
