resource "reconcile_private_dns_zone" "reverse" {
  resource_group_name = var.resource_group_name
  name                = "0.10.in-addr.arpa"
}

moved {
  from = azurerm_private_dns_zone.reverse
  to   = reconcile_private_dns_zone.reverse
}

resource "reconcile_private_dns_record_set" "aaaa" {
  count   = 7
  zone_id = reconcile_private_dns_zone.corp.id
  name    = "host${count.index}"
  type    = "AAAA"
  ttl     = 300
  records = ["fd00::${count.index + 1}"]
}

moved {
  from = azurerm_private_dns_aaaa_record.host
  to   = reconcile_private_dns_record_set.aaaa
}

resource "reconcile_private_dns_record_set" "cname" {
  count   = 7
  zone_id = reconcile_private_dns_zone.corp.id
  name    = "alias${count.index}"
  type    = "CNAME"
  ttl     = 300
  records = ["host${count.index}.corp.internal"]
}

moved {
  from = azurerm_private_dns_cname_record.alias
  to   = reconcile_private_dns_record_set.cname
}

resource "reconcile_private_dns_record_set" "mx" {
  count   = 7
  zone_id = reconcile_private_dns_zone.corp.id
  name    = "mail${count.index}"
  type    = "MX"
  ttl     = 300
  records = ["10 host${count.index}.corp.internal"]
}

moved {
  from = azurerm_private_dns_mx_record.mail
  to   = reconcile_private_dns_record_set.mx
}

resource "reconcile_private_dns_record_set" "ptr" {
  count   = 7
  zone_id = reconcile_private_dns_zone.reverse.id
  name    = "${count.index}.0"
  type    = "PTR"
  ttl     = 300
  records = ["host${count.index}.corp.internal"]
}

moved {
  from = azurerm_private_dns_ptr_record.host
  to   = reconcile_private_dns_record_set.ptr
}

resource "reconcile_private_dns_record_set" "srv" {
  count   = 7
  zone_id = reconcile_private_dns_zone.corp.id
  name    = "_https._tcp.host${count.index}"
  type    = "SRV"
  ttl     = 300
  records = ["1 5 443 host${count.index}.corp.internal"]
}

moved {
  from = azurerm_private_dns_srv_record.https
  to   = reconcile_private_dns_record_set.srv
}

resource "reconcile_private_dns_record_set" "txt" {
  count   = 7
  zone_id = reconcile_private_dns_zone.corp.id
  name    = "key${count.index}"
  type    = "TXT"
  ttl     = 300
  records = [format("v=DKIM1; p=%0400d", count.index)]
}

moved {
  from = azurerm_private_dns_txt_record.key
  to   = reconcile_private_dns_record_set.txt
}
