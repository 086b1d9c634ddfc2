variable "cluster" {
  type = object({ host = string, ca_certificate = string, server_id = string })
}

provider "reconcile" {
  owner = "platform-prod"

  kubernetes {
    host                   = var.cluster.host
    cluster_ca_certificate = var.cluster.ca_certificate

    exec {
      command = "kubelogin"
      args    = ["get-token", "--login", "workloadidentity", "--server-id", var.cluster.server_id]
    }
  }
}
