resource "reconcile_private_dns_zone" "corp" {
  resource_group_name = var.resource_group_name
  name                = "corp.internal"
  tags                = { team = "platform" }
}

resource "reconcile_private_dns_vnet_link" "hub" {
  zone_id            = reconcile_private_dns_zone.corp.id
  name               = "hub"
  virtual_network_id = var.virtual_network_id
}

resource "reconcile_private_dns_record_set" "a" {
  count    = 8
  zone_id  = reconcile_private_dns_zone.corp.id
  name     = "host${count.index}"
  type     = "A"
  ttl      = 300
  records  = ["10.0.0.${count.index}", "10.0.1.${count.index}"]
  metadata = { role = "host" }
}
