package provider_test

import (
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

var openStackSubjects = []subject{
	{name: "security_group", backend: sandboxtest.OpenStack, object: acctest.NewSecurityGroup, slow: true},
	{name: "security_group_rules", backend: sandboxtest.OpenStack, object: acctest.NewSecurityGroupRules, slow: true},
	{name: "address_group", backend: sandboxtest.OpenStack, object: acctest.NewAddressGroup, slow: true},
}
