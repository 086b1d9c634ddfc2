resource "reconcile_security_group_rules" "test" {
  security_group_id = "<name 0>"

  rules = {
    ssh   = { direction = "ingress", protocol = "tcp", port_range_min = 22, remote_ip_prefix = "10.0.0.0/8", description = "Staff" }
    high  = { direction = "Ingress", ethertype = "ipv4", protocol = "17", port_range_min = 8000, port_range_max = 8100, remote_ip_prefix = "192.0.2.7" }
    ping  = { direction = "ingress", protocol = "icmp", port_range_min = 8, remote_ip_prefix = "10.0.0.0/8" }
    out   = { direction = "egress", protocol = "any", remote_ip_prefix = "0.0.0.0/0" }
    peers = { direction = "ingress", ethertype = "IPv6", protocol = "any", remote_group_id = "<name 0>" }

    # State cannot tell how these were written.
    bare = { direction = "egress", ethertype = "IPv6" }
    full = { direction = "ingress", ethertype = "IPv4", protocol = "tcp", port_range_min = 80, port_range_max = 80, remote_ip_prefix = "0.0.0.0/0", remote_group_id = "", description = null }
    # This was an IPv4 rule, and state has that ethertype still, beside ip_version = 6.
    moved = { direction = "ingress", ethertype = "", protocol = "tcp", port_range_min = 443, remote_ip_prefix = "::/0" }
  }
}
