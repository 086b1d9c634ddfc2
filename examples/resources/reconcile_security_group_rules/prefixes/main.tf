variable "offices" {
  type    = set(string)
  default = ["192.0.2.0/24", "198.51.100.7", "2001:db8:1::/48"]
}

resource "reconcile_security_group" "bastion" {
  name = "bastion"
}

resource "reconcile_security_group_rules" "bastion" {
  security_group_id = reconcile_security_group.bastion.id

  # The ethertype follows each prefix.
  rules = {
    for prefix in var.offices : "ssh from ${prefix}" => {
      direction        = "ingress"
      protocol         = "tcp"
      port_range_min   = 22
      remote_ip_prefix = prefix
    }
  }
}
