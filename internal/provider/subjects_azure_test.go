package provider_test

import (
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

var azureSubjects = []subject{
	{name: "private_dns_zone", backend: sandboxtest.Azure, object: acctest.NewZone},
	{name: "private_dns_vnet_link", backend: sandboxtest.Azure, object: acctest.NewLink},
	{name: "private_dns_record_set", backend: sandboxtest.Azure, object: acctest.NewRecordSet},
	{name: "private_dns_records", backend: sandboxtest.Azure, object: acctest.NewZoneFile},
}
