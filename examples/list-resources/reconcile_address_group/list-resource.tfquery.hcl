list "reconcile_address_group" "unmarked" {
  provider = reconcile

  config {
    ownership = "unmarked"
  }
}
