terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

resource "reconcile_security_group" "database" {
  name = "database"
}

resource "reconcile_security_group_rules" "database" {
  security_group_id = reconcile_security_group.database.id
  allow             = provider::reconcile::parse_rules_csv(file("${path.module}/rules.csv"))
}
