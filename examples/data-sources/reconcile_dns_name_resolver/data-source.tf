data "reconcile_dns_name_resolver" "www" {
  namespace          = "default"
  dns_name           = "www.example.com"
  wait_for_addresses = true
}

output "www_prefixes" {
  value = [for address in data.reconcile_dns_name_resolver.www.ipv4_addresses : "${address}/32"]
}
