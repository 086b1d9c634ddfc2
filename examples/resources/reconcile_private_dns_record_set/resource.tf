variable "zone_id" {
  description = "The ID of the zone corp.internal."
  type        = string
}

resource "reconcile_private_dns_record_set" "api" {
  zone_id  = var.zone_id
  name     = "api"
  type     = "A"
  ttl      = 300
  records  = ["10.0.0.4", "10.0.0.5"]
  metadata = { service = "orders" }
}

resource "reconcile_private_dns_record_set" "mail" {
  zone_id = var.zone_id
  name    = "@"
  type    = "MX"
  records = ["10 mail.corp.internal", "20 backup.corp.internal"]
}

resource "reconcile_private_dns_record_set" "spf" {
  zone_id = var.zone_id
  name    = "@"
  type    = "TXT"
  records = ["v=spf1 mx -all"]
}
