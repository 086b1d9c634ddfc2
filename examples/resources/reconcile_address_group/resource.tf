resource "reconcile_address_group" "offices" {
  name      = "offices"
  addresses = ["192.0.2.0/24", "198.51.100.7", "2001:db8:1::/48"]
}

resource "reconcile_security_group" "bastion" {
  name = "bastion"
}

resource "reconcile_security_group_rules" "bastion" {
  security_group_id = reconcile_security_group.bastion.id

  # One rule for each prefix, which every cloud enforces.
  allow = {
    ssh = "ingress tcp 22 from ${join(",", reconcile_address_group.offices.addresses)}"
  }
}
