variable "zone_id" {
  description = "The ID of the zone corp.internal."
  type        = string
}

variable "vnet_id" {
  type = string
}

resource "reconcile_private_dns_vnet_link" "hub" {
  zone_id              = var.zone_id
  name                 = "hub"
  virtual_network_id   = var.vnet_id
  registration_enabled = true
}
