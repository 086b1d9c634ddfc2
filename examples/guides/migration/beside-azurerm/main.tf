# azurerm keeps the zone.
resource "azurerm_private_dns_zone" "shared" {
  resource_group_name = var.resource_group_name
  name                = "shared.internal"
}

# This provider only follows it, and writes no tag that azurerm would strip.
resource "reconcile_private_dns_zone" "shared" {
  resource_group_name = azurerm_private_dns_zone.shared.resource_group_name
  name                = azurerm_private_dns_zone.shared.name
  if_exists           = "use"
}

# A record's marker is on the record, where azurerm's zone never looks.
resource "reconcile_private_dns_record_set" "api" {
  zone_id = reconcile_private_dns_zone.shared.id
  name    = "api"
  type    = "A"
  ttl     = 300
  records = ["10.0.0.4"]
}
