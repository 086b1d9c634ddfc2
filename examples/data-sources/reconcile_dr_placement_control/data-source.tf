data "reconcile_dr_placement_control" "shop" {
  namespace = "shop"
  name      = "shop"
}

output "shop_runs_on" {
  value = data.reconcile_dr_placement_control.shop.current_cluster
}
