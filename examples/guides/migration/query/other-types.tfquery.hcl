list "reconcile_private_dns_vnet_link" "found" {
  provider = reconcile
  limit    = 1000
  config {
    resource_group_name = var.resource_group_name
    ownership           = "unmarked"
  }
}

list "reconcile_security_group" "found" {
  provider = reconcile
  limit    = 1000
  config {
    ownership = "unmarked"
  }
}

list "reconcile_security_group_rules" "found" {
  provider = reconcile
  limit    = 1000
  config {
    ownership = "unmarked"
  }
}
