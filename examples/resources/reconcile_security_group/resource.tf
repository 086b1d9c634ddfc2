resource "reconcile_security_group" "web" {
  name        = "web"
  description = "Public web servers"
  tags        = ["team=platform"]
}
