resource "reconcile_security_group" "web" {
  name       = "web"
  on_destroy = var.on_destroy
}

resource "reconcile_security_group_rules" "web" {
  security_group_id = reconcile_security_group.web.id
  on_destroy        = var.on_destroy

  rules = {
    https = {
      direction        = "ingress"
      protocol         = var.respelt ? "6" : "tcp"
      port_range_min   = 443
      port_range_max   = 443
      remote_ip_prefix = "10.0.0.0/8"
    }
    out = {
      direction        = "egress"
      remote_ip_prefix = var.respelt ? null : "0.0.0.0/0"
    }
  }
}
