resource "reconcile_security_group" "web" {
  name        = "web"
  description = "Front ends"
}

resource "reconcile_security_group" "db" {
  name = "db"
  tags = ["tier=data"]
}

resource "reconcile_security_group_rules" "web" {
  security_group_id = reconcile_security_group.web.id

  allow = {
    from_db = "ingress tcp 8080 from group ${reconcile_security_group.db.id}"
    icmp    = "ingress icmp all from 10.0.0.0/8"
    out     = "egress any to 0.0.0.0/0,::/0"
  }
}

resource "reconcile_security_group_rules" "db" {
  security_group_id = reconcile_security_group.db.id

  allow = {
    from_web = "ingress tcp 5432 from group ${reconcile_security_group.web.id}"
    out      = "egress any to 0.0.0.0/0,::/0"
  }
}

output "ids" {
  value = { web = reconcile_security_group.web.id, db = reconcile_security_group.db.id }
}
