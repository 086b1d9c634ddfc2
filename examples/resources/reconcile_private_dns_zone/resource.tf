resource "reconcile_private_dns_zone" "corp" {
  resource_group_name = "network"
  name                = "corp.internal"
  tags                = { team = "platform" }

  soa {
    email       = "hostmaster.corp.internal"
    minimum_ttl = 30
  }
}

# A zone that another team owns, in its subscription: tracked, and never written to or deleted.
variable "hub_subscription_id" {
  type = string
}

resource "reconcile_private_dns_zone" "blob" {
  subscription_id     = var.hub_subscription_id
  resource_group_name = "dns"
  name                = "privatelink.blob.core.windows.net"
  if_exists           = "use"
}
