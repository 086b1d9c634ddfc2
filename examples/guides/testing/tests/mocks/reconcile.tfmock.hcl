# Values that other resources take as arguments. The random ones that Terraform makes up would not validate.

mock_resource "reconcile_private_dns_zone" {
  defaults = {
    id = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/mock/providers/Microsoft.Network/privateDnsZones/mock.internal"
  }
}

mock_data "reconcile_private_dns_zone" {
  defaults = {
    id = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/mock/providers/Microsoft.Network/privateDnsZones/mock.internal"
  }
}

mock_data "reconcile_private_dns_records" {
  defaults = {
    zone_file = "api 300 IN A 10.0.0.4"
  }
}

mock_resource "reconcile_security_group" {
  defaults = {
    id = "00000000-0000-0000-0000-000000000001"
  }
}

mock_data "reconcile_security_group" {
  defaults = {
    id = "00000000-0000-0000-0000-000000000002"
  }
}

mock_resource "reconcile_address_group" {
  defaults = {
    id = "00000000-0000-0000-0000-000000000003"
  }
}

mock_data "reconcile_address_group" {
  defaults = {
    id = "00000000-0000-0000-0000-000000000004"
  }
}
