terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

provider "reconcile" {
  owner = "bench"
}

resource "reconcile_security_group" "this" {
  name = var.name
}

resource "reconcile_security_group_rules" "this" {
  security_group_id = reconcile_security_group.this.id

  # range() stops at 1,024 elements, and a string of that many characters does not.
  rules = {
    for i, _ in split("", format("%${var.size}s", "")) : "rule${i}" => {
      direction        = "ingress"
      ethertype        = "IPv4"
      protocol         = "tcp"
      port_range_min   = var.changed && i == 0 ? 8443 : 443
      port_range_max   = var.changed && i == 0 ? 8443 : 443
      remote_ip_prefix = "${cidrhost("10.0.0.0/8", i)}/32"
    }
  }
}
