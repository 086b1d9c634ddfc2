# An estate as the azurerm and OpenStack providers keep it.

resource "azurerm_private_dns_zone" "corp" {
  resource_group_name = var.resource_group_name
  name                = "corp.internal"
  tags                = { team = "platform" }
}

resource "azurerm_private_dns_zone" "reverse" {
  resource_group_name = var.resource_group_name
  name                = "0.10.in-addr.arpa"
}

resource "azurerm_private_dns_zone_virtual_network_link" "hub" {
  resource_group_name   = var.resource_group_name
  private_dns_zone_name = azurerm_private_dns_zone.corp.name
  name                  = "hub"
  virtual_network_id    = var.virtual_network_id
}

resource "azurerm_private_dns_a_record" "host" {
  count               = 8
  resource_group_name = var.resource_group_name
  zone_name           = azurerm_private_dns_zone.corp.name
  name                = "host${count.index}"
  ttl                 = 300
  records             = ["10.0.0.${count.index}", "10.0.1.${count.index}"]
  tags                = { role = "host" }
}

resource "azurerm_private_dns_aaaa_record" "host" {
  count               = 7
  resource_group_name = var.resource_group_name
  zone_name           = azurerm_private_dns_zone.corp.name
  name                = "host${count.index}"
  ttl                 = 300
  records             = ["fd00::${count.index + 1}"]
}

resource "azurerm_private_dns_cname_record" "alias" {
  count               = 7
  resource_group_name = var.resource_group_name
  zone_name           = azurerm_private_dns_zone.corp.name
  name                = "alias${count.index}"
  ttl                 = 300
  record              = "host${count.index}.corp.internal."
}

resource "azurerm_private_dns_mx_record" "mail" {
  count               = 7
  resource_group_name = var.resource_group_name
  zone_name           = azurerm_private_dns_zone.corp.name
  name                = "mail${count.index}"
  ttl                 = 300

  record {
    preference = 10
    exchange   = "host${count.index}.corp.internal"
  }
}

resource "azurerm_private_dns_ptr_record" "host" {
  count               = 7
  resource_group_name = var.resource_group_name
  zone_name           = azurerm_private_dns_zone.reverse.name
  name                = "${count.index}.0"
  ttl                 = 300
  records             = ["host${count.index}.corp.internal"]
}

resource "azurerm_private_dns_srv_record" "https" {
  count               = 7
  resource_group_name = var.resource_group_name
  zone_name           = azurerm_private_dns_zone.corp.name
  name                = "_https._tcp.host${count.index}"
  ttl                 = 300

  record {
    priority = 1
    weight   = 5
    port     = 443
    target   = "host${count.index}.corp.internal"
  }
}

resource "azurerm_private_dns_txt_record" "key" {
  count               = 7
  resource_group_name = var.resource_group_name
  zone_name           = azurerm_private_dns_zone.corp.name
  name                = "key${count.index}"
  ttl                 = 300

  record {
    value = format("v=DKIM1; p=%0400d", count.index)
  }
}

module "groups" {
  source = "./groups"
}
