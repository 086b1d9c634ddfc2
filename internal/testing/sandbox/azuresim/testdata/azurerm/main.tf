terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
  }
}

provider "azurerm" {
  features {}
  use_cli                         = false
  use_msi                         = false
  use_oidc                        = false
  resource_provider_registrations = "none"

  enhanced_validation {
    locations          = false
    resource_providers = false
  }
}

variable "virtual_network_id" { type = string }
variable "stage" { type = string }

locals {
  group = azurerm_private_dns_zone.corp.resource_group_name
  zone  = azurerm_private_dns_zone.corp.name
  tags  = { stage = var.stage }
}

resource "azurerm_private_dns_zone" "corp" {
  resource_group_name = "sandbox"
  name                = "azurerm.internal"
  tags                = local.tags

  soa_record {
    email       = "ops.example.com"
    minimum_ttl = 20
  }
}

resource "azurerm_private_dns_zone_virtual_network_link" "hub" {
  resource_group_name   = local.group
  private_dns_zone_name = local.zone
  name                  = "hub"
  virtual_network_id    = var.virtual_network_id
  registration_enabled  = true
  tags                  = local.tags
}

resource "azurerm_private_dns_a_record" "wildcard" {
  resource_group_name = local.group
  zone_name           = local.zone
  name                = "*"
  ttl                 = 60
  records             = ["10.0.0.4"]
  tags                = local.tags
}

resource "azurerm_private_dns_aaaa_record" "api" {
  resource_group_name = local.group
  zone_name           = local.zone
  name                = "api"
  ttl                 = 60
  records             = ["fd00::4"]
}

resource "azurerm_private_dns_cname_record" "www" {
  resource_group_name = local.group
  zone_name           = local.zone
  name                = "www"
  ttl                 = 60
  record              = "api.azurerm.internal"
}

resource "azurerm_private_dns_mx_record" "apex" {
  resource_group_name = local.group
  zone_name           = local.zone
  ttl                 = 60

  record {
    preference = 10
    exchange   = "mail.azurerm.internal"
  }
}

resource "azurerm_private_dns_ptr_record" "four" {
  resource_group_name = local.group
  zone_name           = local.zone
  name                = "4"
  ttl                 = 60
  records             = ["api.azurerm.internal"]
}

resource "azurerm_private_dns_srv_record" "https" {
  resource_group_name = local.group
  zone_name           = local.zone
  name                = "_https._tcp"
  ttl                 = 60

  record {
    priority = 1
    weight   = 5
    port     = 443
    target   = "api.azurerm.internal"
  }
}

resource "azurerm_private_dns_txt_record" "long" {
  resource_group_name = local.group
  zone_name           = local.zone
  name                = "long"
  ttl                 = 60

  record {
    value = format("%0600d", 0)
  }
}
