import {
  to = reconcile_private_dns_record_set.orphan
  id = "${reconcile_private_dns_zone.corp.id}/A/old"
}

resource "reconcile_private_dns_record_set" "orphan" {
  zone_id = reconcile_private_dns_zone.corp.id
  name    = "old"
  type    = "A"
  records = ["10.0.0.9"]
}
