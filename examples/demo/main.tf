terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}

# The sandbox puts each backend's credentials in the environment.
provider "reconcile" {
  owner = var.owner
}

variable "owner" {
  type    = string
  default = "platform-demo"
}

variable "on_destroy" {
  type    = string
  default = "delete"
}

variable "respelt" {
  description = "Writes the same things in other words."
  type        = bool
  default     = false
}
