data "reconcile_security_group" "bastion" {
  name = "bastion"
}

output "bastion_ingress" {
  value = { for name, rule in data.reconcile_security_group.bastion.rules : name => rule if rule.direction == "ingress" }
}
