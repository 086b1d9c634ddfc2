terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

provider "reconcile" {
  owner = "bench"
}

variable "zones" { type = string }

resource "reconcile_private_dns_records" "this" {
  zone_id   = "${var.zones}/${var.name}.internal"
  zone_file = file(var.changed ? "inserted.zone" : "first.zone")
  if_exists = "adopt"
}
