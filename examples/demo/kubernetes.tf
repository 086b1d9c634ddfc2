resource "reconcile_dr_policy" "east_west" {
  name                = "east-west"
  dr_clusters         = var.respelt ? ["west", "east"] : ["east", "west"]
  scheduling_interval = "5m"
  cluster_roles       = "provider"
  on_destroy          = var.on_destroy
}
