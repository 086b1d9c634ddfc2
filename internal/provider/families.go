package provider

import (
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/provider/dns"
	"terraform-provider-reconcile/internal/provider/kubernetes"
	"terraform-provider-reconcile/internal/provider/securitygroup"
)

func families() []adapter.Family {
	return []adapter.Family{
		dns.NewFamily(),
		securitygroup.NewFamily(),
		kubernetes.NewFamily(),
	}
}
