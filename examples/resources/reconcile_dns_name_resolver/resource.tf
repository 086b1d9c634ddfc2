resource "reconcile_dns_name_resolver" "www" {
  namespace = "default"
  name      = "www"
  dns_name  = "www.example.com"
}
