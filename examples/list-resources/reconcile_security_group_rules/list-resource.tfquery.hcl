list "reconcile_security_group_rules" "unmarked" {
  provider = reconcile

  config {
    ownership = "unmarked"
  }
}
