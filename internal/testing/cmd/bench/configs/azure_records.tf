terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

provider "reconcile" {
  owner = "bench"
}

variable "virtual_network_id" { type = string }

variable "second_zone" {
  description = "Also writes 50 record sets to another zone, once the first has met its limit."
  type        = bool
  default     = false
}

resource "reconcile_private_dns_zone" "this" {
  resource_group_name = "sandbox"
  name                = "${var.name}.internal"
}

resource "reconcile_private_dns_vnet_link" "this" {
  zone_id            = reconcile_private_dns_zone.this.id
  name               = "hub"
  virtual_network_id = var.virtual_network_id
}

resource "reconcile_private_dns_records" "this" {
  zone_id   = reconcile_private_dns_zone.this.id
  zone_file = file(var.changed ? "changed.zone" : "first.zone")
}

resource "terraform_data" "later" {
  count = var.second_zone ? 1 : 0

  provisioner "local-exec" {
    command = "sleep 10"
  }
}

resource "reconcile_private_dns_zone" "second" {
  count = length(terraform_data.later)

  resource_group_name = "sandbox"
  name                = "${var.name}.second.internal"
}

resource "reconcile_private_dns_records" "second" {
  count = length(terraform_data.later)

  zone_id   = reconcile_private_dns_zone.second[0].id
  zone_file = "$GENERATE 1-50 host$ 300 A 10.0.0.$"
}
