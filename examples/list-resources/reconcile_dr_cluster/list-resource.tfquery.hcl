list "reconcile_dr_cluster" "unmarked" {
  provider = reconcile

  config {
    ownership = "unmarked"
  }
}
