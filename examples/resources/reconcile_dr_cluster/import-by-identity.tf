import {
  to       = reconcile_dr_cluster.paris
  identity = { id = "paris" }
}
