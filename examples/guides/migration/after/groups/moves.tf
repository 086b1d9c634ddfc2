moved {
  from = openstack_networking_secgroup_v2.web
  to   = reconcile_security_group.web
}

moved {
  from = openstack_networking_secgroup_v2.db
  to   = reconcile_security_group.db
}

# Each rule's resource leaves state, and the rule stays.
removed {
  from = openstack_networking_secgroup_rule_v2.web_from_db
  lifecycle { destroy = false }
}

removed {
  from = openstack_networking_secgroup_rule_v2.db_from_web
  lifecycle { destroy = false }
}

removed {
  from = openstack_networking_secgroup_rule_v2.icmp
  lifecycle { destroy = false }
}
