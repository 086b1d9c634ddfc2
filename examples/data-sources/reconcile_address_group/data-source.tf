data "reconcile_address_group" "offices" {
  name = "offices"
}

output "ssh_from_offices" {
  value = "ingress tcp 22 from ${join(",", data.reconcile_address_group.offices.addresses)}"
}
