resource "reconcile_security_group" "web" {
  name       = "web"
  on_destroy = var.on_destroy
}

resource "reconcile_security_group_rules" "web" {
  security_group_id = reconcile_security_group.web.id
  on_destroy        = var.on_destroy

  allow = {
    https = var.respelt ? "ingress 6 443-443 from 10.0.0.0/255.0.0.0" : "ingress tcp 443 from 10.0.0.0/8"
    out   = "egress any to 0.0.0.0/0,::/0"
  }
}
