variable "subscription_id" {
  type = string
}

variable "resource_group_name" {
  type = string
}
