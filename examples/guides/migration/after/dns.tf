resource "reconcile_private_dns_zone" "corp" {
  resource_group_name = var.resource_group_name
  name                = "corp.internal"
  tags                = { team = "platform" }
  on_destroy          = var.on_destroy
}

resource "reconcile_private_dns_zone" "reverse" {
  resource_group_name = var.resource_group_name
  name                = "0.10.in-addr.arpa"
  on_destroy          = var.on_destroy
}

resource "reconcile_private_dns_vnet_link" "hub" {
  zone_id            = reconcile_private_dns_zone.corp.id
  name               = "hub"
  virtual_network_id = var.virtual_network_id
  on_destroy         = var.on_destroy
}

resource "reconcile_private_dns_record_set" "a" {
  count      = 8
  zone_id    = reconcile_private_dns_zone.corp.id
  name       = "host${count.index}"
  type       = "A"
  ttl        = 300
  records    = ["10.0.0.${count.index}", "10.0.1.${count.index}"]
  metadata   = { role = "host" }
  on_destroy = var.on_destroy
}

resource "reconcile_private_dns_record_set" "aaaa" {
  count      = 7
  zone_id    = reconcile_private_dns_zone.corp.id
  name       = "host${count.index}"
  type       = "AAAA"
  ttl        = 300
  records    = ["fd00::${count.index + 1}"]
  on_destroy = var.on_destroy
}

resource "reconcile_private_dns_record_set" "cname" {
  count      = 7
  zone_id    = reconcile_private_dns_zone.corp.id
  name       = "alias${count.index}"
  type       = "CNAME"
  ttl        = 300
  records    = ["host${count.index}.corp.internal"]
  on_destroy = var.on_destroy
}

resource "reconcile_private_dns_record_set" "mx" {
  count      = 7
  zone_id    = reconcile_private_dns_zone.corp.id
  name       = "mail${count.index}"
  type       = "MX"
  ttl        = 300
  records    = ["10 host${count.index}.corp.internal"]
  on_destroy = var.on_destroy
}

resource "reconcile_private_dns_record_set" "ptr" {
  count      = 7
  zone_id    = reconcile_private_dns_zone.reverse.id
  name       = "${count.index}.0"
  type       = "PTR"
  ttl        = 300
  records    = ["host${count.index}.corp.internal"]
  on_destroy = var.on_destroy
}

resource "reconcile_private_dns_record_set" "srv" {
  count      = 7
  zone_id    = reconcile_private_dns_zone.corp.id
  name       = "_https._tcp.host${count.index}"
  type       = "SRV"
  ttl        = 300
  records    = ["1 5 443 host${count.index}.corp.internal"]
  on_destroy = var.on_destroy
}

resource "reconcile_private_dns_record_set" "txt" {
  count      = 7
  zone_id    = reconcile_private_dns_zone.corp.id
  name       = "key${count.index}"
  type       = "TXT"
  ttl        = 300
  records    = [format("v=DKIM1; p=%0400d", count.index)]
  on_destroy = var.on_destroy
}
