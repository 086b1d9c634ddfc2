resource "reconcile_security_group" "web" {
  name        = "web"
  description = "Front ends"
  on_destroy  = var.on_destroy
}

resource "reconcile_security_group" "db" {
  name       = "db"
  tags       = ["tier=data"]
  on_destroy = var.on_destroy
}

locals {
  # Neutron made these with each group. A rule set deletes the rules that it does not list.
  default_egress = {
    out_v4 = { direction = "egress", ethertype = "IPv4" }
    out_v6 = { direction = "egress", ethertype = "IPv6" }
  }
}

resource "reconcile_security_group_rules" "web" {
  security_group_id = reconcile_security_group.web.id
  on_destroy        = var.on_destroy

  rules = merge(local.default_egress, {
    from_db = { direction = "ingress", protocol = "tcp", port_range_min = 8080, remote_group_id = reconcile_security_group.db.id }
  })
}

resource "reconcile_security_group_rules" "db" {
  security_group_id = reconcile_security_group.db.id
  on_destroy        = var.on_destroy

  rules = merge(local.default_egress, {
    from_web = { direction = "ingress", protocol = "tcp", port_range_min = 5432, remote_group_id = reconcile_security_group.web.id }
  })
}
