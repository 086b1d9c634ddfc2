mock_provider "reconcile" {
  source = "./tests/mocks"
}

variables {
  hosts = { api = "10.0.0.4", web = "10.0.0.5" }
}

run "each_host_gets_a_record" {
  assert {
    condition     = reconcile_private_dns_record_set.host["api"].records == toset(["10.0.0.4"])
    error_message = "api has the wrong address."
  }

  assert {
    condition     = reconcile_security_group_rules.web.security_group_id == reconcile_security_group.web.id
    error_message = "The rules are in the wrong group."
  }
}
