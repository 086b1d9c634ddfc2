resource "reconcile_aso_resource" "corp" {
  manifest = <<-YAML
    apiVersion: network.azure.com/v1api20180901
    kind: PrivateDnsZone
    metadata:
      name: corp
      namespace: default
    spec:
      azureName: corp.internal
      location: global
      owner:
        name: sandbox
  YAML

  patches = [
    jsonencode({ spec = { tags = { team = "platform" } } }),
  ]
}

output "zone_tags" {
  value = try(jsondecode(reconcile_aso_resource.corp.object_status).tags, {})
}
