variable "zone_id" {
  description = "The ID of the zone corp.internal."
  type        = string
}

resource "reconcile_private_dns_record_set" "from_file" {
  for_each = provider::reconcile::parse_zone_file(file("${path.module}/corp.internal.zone"), "corp.internal")

  zone_id = var.zone_id
  name    = each.value.name
  type    = each.value.type
  ttl     = each.value.ttl
  records = each.value.records
}
