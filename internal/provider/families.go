package provider

import "terraform-provider-reconcile/internal/provider/adapter"

func families() []adapter.Family {
	return []adapter.Family{}
}
