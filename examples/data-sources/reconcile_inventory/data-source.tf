resource "reconcile_private_dns_zone" "corp" {
  resource_group_name = "network"
  name                = "corp.internal"
}

resource "reconcile_private_dns_record_set" "hosts" {
  for_each = { api = "10.0.0.4", db = "10.0.0.5" }

  zone_id = reconcile_private_dns_zone.corp.id
  name    = each.key
  type    = "A"
  records = [each.value]
}

check "no_orphans" {
  data "reconcile_inventory" "mine" {
    known_ids = concat(
      [reconcile_private_dns_zone.corp.id],
      values(reconcile_private_dns_record_set.hosts)[*].id,
    )
  }

  assert {
    condition = length(data.reconcile_inventory.mine.orphans) == 0
    error_message = join("\n", concat(
      ["These objects bear our marker and are not in the configuration:"],
      [for orphan in data.reconcile_inventory.mine.orphans : "${orphan.type} ${orphan.id}"],
    ))
  }
}
