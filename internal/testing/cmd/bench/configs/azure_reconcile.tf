terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

provider "reconcile" {
  owner = "bench"
}

variable "virtual_network_id" { type = string }

resource "reconcile_private_dns_zone" "this" {
  resource_group_name = "sandbox"
  name                = "${var.name}.internal"
}

resource "reconcile_private_dns_vnet_link" "this" {
  zone_id            = reconcile_private_dns_zone.this.id
  name               = "hub"
  virtual_network_id = var.virtual_network_id
}

resource "reconcile_private_dns_record_set" "this" {
  count = var.size

  zone_id = reconcile_private_dns_zone.this.id
  name    = "host${count.index}"
  type    = "A"
  ttl     = var.changed && count.index == 0 ? 60 : 300
  records = [cidrhost("10.0.0.0/8", count.index)]
}
