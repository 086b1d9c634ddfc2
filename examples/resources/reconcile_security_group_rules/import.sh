# The ID is the group's UUID, and then the set's name if it has one.
terraform import reconcile_security_group_rules.web 3f1c9a52-7b0e-4d6a-9c58-1e2f3a4b5c6d
terraform import reconcile_security_group_rules.monitoring 3f1c9a52-7b0e-4d6a-9c58-1e2f3a4b5c6d/monitoring
