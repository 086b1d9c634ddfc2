import {
  to = reconcile_private_dns_records.corp
  identity = {
    id = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/network/providers/Microsoft.Network/privateDnsZones/corp.internal"
  }
}
