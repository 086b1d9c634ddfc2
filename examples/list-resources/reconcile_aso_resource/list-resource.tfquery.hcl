list "reconcile_aso_resource" "zones" {
  provider = reconcile

  config {
    kind      = "PrivateDnsZone.network.azure.com"
    namespace = "default"
  }
}
