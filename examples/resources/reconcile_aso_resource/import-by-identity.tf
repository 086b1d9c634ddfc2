import {
  to       = reconcile_aso_resource.corp
  identity = { id = "PrivateDnsZone.network.azure.com/default/corp" }
}
