import {
  to       = reconcile_dr_policy.east_west
  identity = { id = "east-west" }
}
