check "api_is_as_configured" {
  assert {
    condition     = length(reconcile_private_dns_record_set.api.drift) == 0
    error_message = "api has drifted: ${join("; ", reconcile_private_dns_record_set.api.drift)}"
  }
}
