resource "reconcile_security_group" "cache" {
  name = "cache"
}

resource "reconcile_security_group_rules" "cache" {
  security_group_id = reconcile_security_group.cache.id

  rules = {
    redis = { direction = "ingress", protocol = "tcp", port_range_min = 6379, remote_ip_prefix = "10.1.0.0/16" }
    out   = { direction = "egress", protocol = "any", remote_ip_prefix = "10.0.0.0/8" }
  }
}
