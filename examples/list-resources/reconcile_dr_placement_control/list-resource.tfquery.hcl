list "reconcile_dr_placement_control" "unmarked" {
  provider = reconcile

  config {
    namespace = "shop"
    ownership = "unmarked"
  }
}
