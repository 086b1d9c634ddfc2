provider "reconcile" {
  owner = "monitoring"
}

# Another team owns this group, and has a rule set of its own on it.
data "reconcile_security_group" "web" {
  name = "web"
}

resource "reconcile_security_group_rules" "monitoring" {
  security_group_id = data.reconcile_security_group.web.id
  name              = "monitoring"

  allow = {
    metrics = "ingress tcp 9100 from 10.2.0.0/24"
    ping    = "ingress icmp 8 from 10.0.0.0/8"
  }
}
