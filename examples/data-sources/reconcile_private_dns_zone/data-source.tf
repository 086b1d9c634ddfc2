data "reconcile_private_dns_zone" "corp" {
  resource_group_name = "network"
  name                = "corp.internal"
}

output "zone_owner" {
  value = data.reconcile_private_dns_zone.corp.owner
}
