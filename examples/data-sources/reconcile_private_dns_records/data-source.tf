variable "zone_id" {
  description = "The ID of the zone corp.internal."
  type        = string
}

data "reconcile_private_dns_records" "corp" {
  zone_id = var.zone_id
}

# terraform output -raw zone_file > corp.internal.zone
output "zone_file" {
  value = data.reconcile_private_dns_records.corp.zone_file
}

output "unmarked" {
  value = setsubtract(keys(data.reconcile_private_dns_records.corp.record_sets), keys(data.reconcile_private_dns_records.corp.owners))
}
