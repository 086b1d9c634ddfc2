package provider

import (
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/provider/dns"
	"terraform-provider-reconcile/internal/provider/kubernetes"
)

func families() []adapter.Family {
	return []adapter.Family{
		dns.NewFamily(),
		kubernetes.NewFamily(),
	}
}
