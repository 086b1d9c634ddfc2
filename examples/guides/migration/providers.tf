# Shared by the folders beside this file. The old providers must stay installable until the move is applied.
terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
    azurerm   = { source = "hashicorp/azurerm" }
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

provider "azurerm" {
  features {}
}

variable "resource_group_name" {
  type = string
}

variable "virtual_network_id" {
  type = string
}
