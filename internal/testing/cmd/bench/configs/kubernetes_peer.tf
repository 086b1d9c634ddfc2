terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}

resource "kubernetes_manifest" "this" {
  count = var.size

  manifest = {
    apiVersion = "ramendr.openshift.io/v1alpha1"
    kind       = "DRPolicy"
    metadata = {
      name   = "${var.name}-${count.index}"
      labels = { tier = var.changed && count.index == 0 ? "gold" : "silver" }
    }
    spec = {
      drClusters         = ["east", "west"]
      schedulingInterval = "5m"
    }
  }

  # reconcile_dr_policy waits for this too.
  wait {
    condition {
      type   = "Validated"
      status = "True"
    }
  }
}
