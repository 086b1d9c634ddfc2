terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

provider "reconcile" {
  owner = "platform-prod"
}

resource "reconcile_dr_cluster" "paris" {
  name            = "paris"
  s3_profile_name = "paris"
}

resource "reconcile_dr_cluster" "dublin" {
  name            = "dublin"
  s3_profile_name = "dublin"
}

resource "reconcile_dr_policy" "regional" {
  name                = "paris-dublin"
  dr_clusters         = [reconcile_dr_cluster.paris.name, reconcile_dr_cluster.dublin.name]
  scheduling_interval = "5m"
  cluster_roles       = "operator"
}
