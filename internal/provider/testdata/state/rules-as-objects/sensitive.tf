resource "reconcile_security_group_rules" "test" {
  security_group_id = "<name 0>"

  rules = {
    ssh = { direction = "ingress", protocol = "tcp", port_range_min = 22, port_range_max = 22, remote_ip_prefix = sensitive("10.0.0.0/8") }
  }
}
