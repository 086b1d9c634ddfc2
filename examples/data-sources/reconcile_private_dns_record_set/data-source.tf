variable "zone_id" {
  description = "The ID of the zone corp.internal."
  type        = string
}

data "reconcile_private_dns_record_set" "api" {
  zone_id = var.zone_id
  name    = "api"
  type    = "A"
}

output "api_addresses" {
  value = data.reconcile_private_dns_record_set.api.records
}
