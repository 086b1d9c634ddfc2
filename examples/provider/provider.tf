terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

provider "reconcile" {
  owner = "platform-prod"

  # Each block is optional, and a backend is reached only when a resource needs it.
  azure {
    subscription_id = "00000000-0000-0000-0000-000000000000"
  }

  openstack {
    cloud = "prod"
  }

  kubernetes {
    config_context = "hub"
  }
}
