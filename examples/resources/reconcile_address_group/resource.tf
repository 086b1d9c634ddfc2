resource "reconcile_address_group" "offices" {
  name      = "offices"
  addresses = ["192.0.2.0/24", "198.51.100.7", "2001:db8:1::/48"]
}

resource "reconcile_security_group" "bastion" {
  name = "bastion"
}

resource "reconcile_security_group_rules" "bastion" {
  security_group_id = reconcile_security_group.bastion.id

  # A rule matches the group's addresses of one IP version.
  allow = {
    ssh    = "ingress tcp 22 from addresses ${reconcile_address_group.offices.id}"
    ssh_v6 = "ingress ipv6 tcp 22 from addresses ${reconcile_address_group.offices.id}"
  }
}
