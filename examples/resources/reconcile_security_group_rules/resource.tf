resource "reconcile_security_group" "web" {
  name = "web"
}

resource "reconcile_security_group_rules" "web" {
  security_group_id = reconcile_security_group.web.id

  rules = {
    https = { direction = "ingress", protocol = "tcp", port_range_min = 443, remote_ip_prefix = "0.0.0.0/0" }
    ping  = { direction = "ingress", protocol = "icmp", port_range_min = 8, remote_ip_prefix = "10.0.0.0/8" }
    peers = { direction = "ingress", protocol = "any", remote_group_id = reconcile_security_group.web.id }
    out   = { direction = "egress", remote_ip_prefix = "0.0.0.0/0" }
    out6  = { direction = "egress", remote_ip_prefix = "::/0" }
  }
}
