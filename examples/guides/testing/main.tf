terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

provider "reconcile" {
  owner = "platform-prod"
}

variable "hosts" {
  type = map(string)
}

resource "reconcile_private_dns_zone" "corp" {
  resource_group_name = "network"
  name                = "corp.internal"
}

resource "reconcile_private_dns_record_set" "host" {
  for_each = var.hosts

  zone_id = reconcile_private_dns_zone.corp.id
  name    = each.key
  type    = "A"
  records = [each.value]
}

resource "reconcile_security_group" "web" {
  name = "web"
}

resource "reconcile_security_group_rules" "web" {
  security_group_id = reconcile_security_group.web.id

  allow = { for name, address in var.hosts : name => "ingress tcp 443 from ${address}" }
}
