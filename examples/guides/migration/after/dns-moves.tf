moved {
  from = azurerm_private_dns_zone.corp
  to   = reconcile_private_dns_zone.corp
}

moved {
  from = azurerm_private_dns_zone.reverse
  to   = reconcile_private_dns_zone.reverse
}

moved {
  from = azurerm_private_dns_zone_virtual_network_link.hub
  to   = reconcile_private_dns_vnet_link.hub
}

moved {
  from = azurerm_private_dns_a_record.host
  to   = reconcile_private_dns_record_set.a
}

moved {
  from = azurerm_private_dns_aaaa_record.host
  to   = reconcile_private_dns_record_set.aaaa
}

moved {
  from = azurerm_private_dns_cname_record.alias
  to   = reconcile_private_dns_record_set.cname
}

moved {
  from = azurerm_private_dns_mx_record.mail
  to   = reconcile_private_dns_record_set.mx
}

moved {
  from = azurerm_private_dns_ptr_record.host
  to   = reconcile_private_dns_record_set.ptr
}

moved {
  from = azurerm_private_dns_srv_record.https
  to   = reconcile_private_dns_record_set.srv
}

moved {
  from = azurerm_private_dns_txt_record.key
  to   = reconcile_private_dns_record_set.txt
}
