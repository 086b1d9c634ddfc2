# Without a limit, Terraform stops each list at 100.
list "reconcile_private_dns_zone" "found" {
  provider = reconcile
  limit    = 1000
  config {
    resource_group_name = var.resource_group_name
    ownership           = "unmarked"
  }
}

list "reconcile_private_dns_record_set" "found" {
  provider = reconcile
  limit    = 25000
  config {
    resource_group_name = var.resource_group_name
    ownership           = "unmarked"
  }
}

variable "resource_group_name" {
  type = string
}
