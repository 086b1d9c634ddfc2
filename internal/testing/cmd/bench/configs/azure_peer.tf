terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
  }
}

provider "azurerm" {
  features {}
  use_msi  = false
  use_oidc = false

  enhanced_validation {
    locations          = false
    resource_providers = false
  }
}

variable "virtual_network_id" { type = string }

resource "azurerm_private_dns_zone" "this" {
  resource_group_name = "sandbox"
  name                = "${var.name}.internal"
}

resource "azurerm_private_dns_zone_virtual_network_link" "this" {
  resource_group_name   = "sandbox"
  private_dns_zone_name = azurerm_private_dns_zone.this.name
  name                  = "hub"
  virtual_network_id    = var.virtual_network_id
}

resource "azurerm_private_dns_a_record" "this" {
  count = var.size

  resource_group_name = "sandbox"
  zone_name           = azurerm_private_dns_zone.this.name
  name                = "host${count.index}"
  ttl                 = var.changed && count.index == 0 ? 60 : 300
  records             = [cidrhost("10.0.0.0/8", count.index)]
}
