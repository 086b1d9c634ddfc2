data "reconcile_dr_cluster" "east" {
  name = "east"
}

output "east_is_fenced" {
  value = data.reconcile_dr_cluster.east.fenced
}
