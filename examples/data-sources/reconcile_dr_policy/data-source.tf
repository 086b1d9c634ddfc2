data "reconcile_dr_policy" "east_west" {
  name = "east-west"
}

output "policy_owner" {
  value = data.reconcile_dr_policy.east_west.owner
}
