terraform import reconcile_aso_resource.corp PrivateDnsZone.network.azure.com/default/corp
