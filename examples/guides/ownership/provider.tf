provider "reconcile" {
  owner           = "platform-prod"
  strict          = true
  previous_owners = ["platform-old"]
}
