provider "reconcile" {
  owner           = "platform-prod"
  previous_owners = ["platform-old"]
}
