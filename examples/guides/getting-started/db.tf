resource "reconcile_private_dns_record_set" "db" {
  zone_id = reconcile_private_dns_zone.corp.id
  name    = "db"
  type    = "A"
  ttl     = 300
  records = ["10.0.0.5"]
}
