terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

provider "reconcile" {
  owner = "platform-prod"
}

resource "reconcile_private_dns_zone" "corp" {
  resource_group_name = "sandbox"
  name                = "corp.internal"
}

resource "reconcile_private_dns_record_set" "api" {
  zone_id = reconcile_private_dns_zone.corp.id
  name    = "api"
  type    = "A"
  records = ["10.0.0.4"]
}
