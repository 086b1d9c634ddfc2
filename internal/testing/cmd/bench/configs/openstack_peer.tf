terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

resource "openstack_networking_secgroup_v2" "this" {
  name                 = var.name
  delete_default_rules = true
}

resource "openstack_networking_secgroup_rule_v2" "this" {
  count = var.size

  security_group_id = openstack_networking_secgroup_v2.this.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = var.changed && count.index == 0 ? 8443 : 443
  port_range_max    = var.changed && count.index == 0 ? 8443 : 443
  remote_ip_prefix  = "${cidrhost("10.0.0.0/8", count.index)}/32"
}
