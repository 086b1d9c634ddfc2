resource "reconcile_private_dns_zone" "corp" {
  resource_group_name = "network"
  name                = "corp.internal"
}

resource "reconcile_private_dns_records" "corp" {
  zone_id   = reconcile_private_dns_zone.corp.id
  zone_file = <<-ZONE
    $TTL 1h
    @        MX     10 mail
    mail     A      10.0.0.25
    api  300 A      10.0.0.4
         300 A      10.0.0.5
    www      CNAME  api
  ZONE

  unlisted    = "report"
  max_deletes = 50
}
