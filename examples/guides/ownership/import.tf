import {
  to = reconcile_private_dns_record_set.api
  id = "/subscriptions/${var.subscription_id}/resourceGroups/${var.resource_group_name}/providers/Microsoft.Network/privateDnsZones/corp.internal/A/api"
}

resource "reconcile_private_dns_record_set" "api" {
  zone_id = reconcile_private_dns_zone.corp.id
  name    = "api"
  type    = "A"
  ttl     = 300
  records = ["10.0.0.4"]
}
