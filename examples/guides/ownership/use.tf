# The network team's zone: never written to, and never deleted.
resource "reconcile_private_dns_zone" "corp" {
  resource_group_name = var.resource_group_name
  name                = "corp.internal"
  if_exists           = "use"
}
