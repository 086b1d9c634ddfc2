list "reconcile_security_group" "unmarked" {
  provider = reconcile

  config {
    ownership = "unmarked"
  }
}
