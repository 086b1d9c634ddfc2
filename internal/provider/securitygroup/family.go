// Package securitygroup is the provider's OpenStack family: its settings, security groups and rule sets.
package securitygroup

import (
	"terraform-provider-reconcile/internal/openstack"
	"terraform-provider-reconcile/internal/provider/adapter"
)

type family struct{ connection *openstack.Connection }

// NewFamily returns the family for one provider instance.
func NewFamily() adapter.Family {
	return &family{connection: openstack.Connect(openstack.Options{Unknown: true})}
}

func (f *family) AddTo(surface *adapter.Surface) {
	f.group().AddTo(surface)
	f.ruleSet().AddTo(surface)
	f.groupDataSource().AddTo(surface)
}
