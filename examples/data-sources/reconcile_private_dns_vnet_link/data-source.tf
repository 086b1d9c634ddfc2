variable "zone_id" {
  description = "The ID of the zone corp.internal."
  type        = string
}

data "reconcile_private_dns_vnet_link" "hub" {
  zone_id = var.zone_id
  name    = "hub"
}

output "linked_network" {
  value = data.reconcile_private_dns_vnet_link.hub.virtual_network_id
}
