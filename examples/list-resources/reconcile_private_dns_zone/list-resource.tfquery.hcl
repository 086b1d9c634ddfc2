list "reconcile_private_dns_zone" "unmarked" {
  provider = reconcile
  # Terraform stops at 100 results unless it is given a limit.
  limit = 1000

  config {
    resource_group_name = "network"
    ownership           = "unmarked"
  }
}
