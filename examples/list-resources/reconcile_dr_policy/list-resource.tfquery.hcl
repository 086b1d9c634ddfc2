list "reconcile_dr_policy" "unmarked" {
  provider = reconcile

  config {
    dr_cluster = "east"
    ownership  = "unmarked"
  }
}
