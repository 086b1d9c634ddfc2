resource "reconcile_security_group_rules" "test" {
  security_group_id = "<name 0>"
  paused            = true

  rules = {
    ssh = { direction = "ingress", protocol = "tcp", port_range_min = 22, port_range_max = 22, remote_ip_prefix = "10.0.0.0/8" }
    # This was deleted by hand during the pause, so only private state has it.
    web = { direction = "ingress", protocol = "tcp", port_range_min = 443, remote_ip_prefix = "10.0.0.0/8" }
  }
}
