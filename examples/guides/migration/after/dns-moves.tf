moved {
  from = azurerm_private_dns_zone.corp
  to   = reconcile_private_dns_zone.corp
}

moved {
  from = azurerm_private_dns_zone_virtual_network_link.hub
  to   = reconcile_private_dns_vnet_link.hub
}

moved {
  from = azurerm_private_dns_a_record.host
  to   = reconcile_private_dns_record_set.a
}
