resource "reconcile_dr_placement_control" "shop" {
  namespace         = "shop"
  name              = "shop"
  dr_policy         = reconcile_dr_policy.regional.name
  pvc_selector      = { match_labels = { app = "shop" } }
  preferred_cluster = "paris"

  action = "Relocate"
}
