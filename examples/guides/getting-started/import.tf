import {
  to = reconcile_private_dns_record_set.db
  id = "${reconcile_private_dns_zone.corp.id}/A/db"
}
