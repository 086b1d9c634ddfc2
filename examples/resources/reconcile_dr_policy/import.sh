terraform import reconcile_dr_policy.east_west east-west
