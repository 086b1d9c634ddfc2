locals {
  cache_rules = yamldecode(file("${path.module}/rules.yaml"))

  # Terraform drops a misspelt field without a word, which could leave a rule open.
  cache_misspelt = setsubtract(flatten([for rule in local.cache_rules : keys(rule)]), [
    "direction", "ethertype", "protocol", "port_range_min", "port_range_max",
    "remote_ip_prefix", "remote_group_id", "remote_address_group_id", "description",
  ])
}

resource "reconcile_security_group" "cache" {
  name = "cache"
}

resource "reconcile_security_group_rules" "cache" {
  security_group_id = reconcile_security_group.cache.id
  rules             = local.cache_rules

  lifecycle {
    precondition {
      condition     = length(local.cache_misspelt) == 0
      error_message = "rules.yaml has unknown fields: ${join(", ", local.cache_misspelt)}."
    }
  }
}
