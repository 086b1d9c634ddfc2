import {
  to       = reconcile_dns_name_resolver.www
  identity = { id = "default/www" }
}
