terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}
