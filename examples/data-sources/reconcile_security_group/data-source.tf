data "reconcile_security_group" "bastion" {
  name = "bastion"
}

# Lines to paste into a rule set's allow.
output "bastion_rules" {
  value = data.reconcile_security_group.bastion.allow
}
