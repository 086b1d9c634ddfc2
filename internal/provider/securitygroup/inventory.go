package securitygroup

import (
	"context"
	"errors"
	"net/http"

	"terraform-provider-reconcile/internal/openstack"
	"terraform-provider-reconcile/internal/provider/inventory"
)

// Inventory implements [inventory.Family].
func (*family) Inventory() inventory.Backend {
	return inventory.Backend{
		Variables: []string{"OS_CLOUD", "OS_AUTH_URL"},
		Search: func(ctx context.Context, search *inventory.Search) error {
			for _, listing := range search.Listings {
				search.List(ctx, listing, nil, "the OpenStack project")
			}
			return nil
		},
		Forbidden: func(err error) bool { return neutronAnswered(err, http.StatusForbidden) },
		// That is its answer for a collection whose extension it lacks.
		Absent: func(err error) bool { return neutronAnswered(err, http.StatusNotFound) },
	}
}

// neutronAnswered leaves out Keystone's answers, which mean that nothing at all can be read.
func neutronAnswered(err error, status int) bool {
	refusal, ok := errors.AsType[*openstack.Error](err)
	return ok && refusal.Service == "Neutron" && refusal.Status == status
}
