resource "reconcile_dr_policy" "east_west" {
  name                = "east-west"
  dr_clusters         = ["east", "west"]
  scheduling_interval = "5m"
  cluster_roles       = "operator" # Ramen ships the roles itself, and the apply waits until it has validated the policy.
  labels              = { team = "platform" }

  replication_class_selector = {
    match_labels      = { tier = "gold" }
    match_expressions = [{ key = "region", operator = "In", values = ["eu", "us"] }]
  }
}

# Clusters that share storage can be in no other policy.
resource "reconcile_dr_policy" "metro" {
  name                = "metro"
  dr_clusters         = ["hall-a", "hall-b"]
  scheduling_interval = ""
  cluster_roles       = "operator"
}
