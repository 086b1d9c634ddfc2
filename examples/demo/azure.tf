variable "virtual_network_id" {
  type = string
}

resource "reconcile_private_dns_zone" "corp" {
  resource_group_name = "sandbox"
  name                = var.respelt ? "Corp.Internal" : "corp.internal"
  tags                = { team = "platform" }
  on_destroy          = var.on_destroy
}

resource "reconcile_private_dns_vnet_link" "hub" {
  zone_id            = reconcile_private_dns_zone.corp.id
  name               = "hub"
  virtual_network_id = var.virtual_network_id
  on_destroy         = var.on_destroy
}

resource "reconcile_private_dns_record_set" "api" {
  zone_id    = reconcile_private_dns_zone.corp.id
  name       = "api"
  type       = "A"
  ttl        = 300
  records    = ["10.0.0.4", "10.0.0.5"]
  on_destroy = var.on_destroy
}

resource "reconcile_private_dns_record_set" "www" {
  zone_id    = reconcile_private_dns_zone.corp.id
  name       = "www"
  type       = "CNAME"
  ttl        = 300
  records    = [var.respelt ? "API.corp.internal." : "api.corp.internal"]
  on_destroy = var.on_destroy
}
