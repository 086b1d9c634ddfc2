terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

provider "reconcile" {
  owner = "bench"
}

resource "reconcile_dr_policy" "this" {
  count = var.size

  name                = "${var.name}-${count.index}"
  labels              = { tier = var.changed && count.index == 0 ? "gold" : "silver" }
  dr_clusters         = ["east", "west"]
  scheduling_interval = "5m"
  cluster_roles       = "operator"
}
