resource "reconcile_security_group" "web" {
  name = "web"
}

resource "reconcile_security_group_rules" "web" {
  security_group_id = reconcile_security_group.web.id

  allow = {
    web   = "ingress tcp 80,443 from 0.0.0.0/0,::/0"
    ping  = "ingress icmp 8 from 10.0.0.0/8 # For monitoring"
    peers = "ingress any from self"
    out   = "egress any to 0.0.0.0/0,::/0"
  }
}
