// Package inventory is the data source reconcile_inventory, which finds all that bears an owner's marker.
// It takes up each resource that has an [adapter.Lister].
package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/sync/errgroup"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// Family is an [adapter.Family] whose backend can be searched.
type Family interface {
	Inventory() Backend
}

// Backend is how one backend is searched.
type Backend struct {
	// Variables each say where the backend is, and so configure it although the provider has no block for it.
	Variables []string
	// Search starts the reads.
	Search func(ctx context.Context, search *Search) error
	// Forbidden reports whether an error is a refusal to list, and Absent whether it says that there is
	// nothing to list. Both may be given nil.
	Forbidden, Absent func(error) bool
}

// Inventory is the data source of one provider instance.
type Inventory struct{ backends []*backend }

type backend struct {
	Backend
	name       string
	listings   []adapter.Listing
	configured bool
}

// New returns the inventory of the families.
func New(families []adapter.Family) *Inventory {
	inventory := &Inventory{}
	for _, family := range families {
		if searchable, ok := family.(Family); ok {
			name, _ := family.Block()
			inventory.backends = append(inventory.backends, &backend{Backend: searchable.Inventory(), name: name, listings: adapter.Listings(family)})
		}
	}
	return inventory
}

// Configure notes whether a backend is configured. settings is null if the provider has no block of that name.
func (i *Inventory) Configure(name string, settings types.Object) {
	for _, b := range i.backends {
		if b.name == name {
			b.configured = !settings.IsNull() || slices.ContainsFunc(b.Variables, func(variable string) bool {
				// KUBECONFIG=/dev/null is how scripts say that there is no cluster.
				return os.Getenv(variable) != "" && os.Getenv(variable) != os.DevNull
			})
		}
	}
}

// An empty inventory would pass for one without orphans.
var errNoBackend = errors.New("there is no backend to search. Add an azure, openstack or kubernetes block to the provider, " +
	"or name the backends in backends")

func (i *Inventory) read(ctx context.Context, e *engine.Engine, m model) (model, error) {
	found := &findings{owner: cmp.Or(m.Owner.ValueString(), e.Owners().Current)}
	searches, ctx := errgroup.WithContext(ctx)
	var searched []string
	for _, b := range i.backends {
		search := &Search{
			Subscriptions: texts(m.Subscriptions.Elements()), Namespaces: texts(m.Namespaces.Elements()),
			backend: b.Backend, engine: e, found: found,
			Listings: slices.DeleteFunc(slices.Clone(b.listings), func(listing adapter.Listing) bool {
				return !m.Types.IsNull() && !slices.Contains(texts(m.Types.Elements()), listing.TypeName())
			}),
		}
		// A type that is asked for by name asks for its backend.
		wanted := b.configured || !m.Types.IsNull()
		if !m.Backends.IsNull() {
			wanted = slices.Contains(texts(m.Backends.Elements()), b.name)
		}
		if wanted && len(search.Listings) > 0 {
			searched = append(searched, b.name)
			searches.Go(func() error {
				err := search.run(ctx)
				if err != nil && m.Backends.IsNull() && m.Types.IsNull() {
					return fmt.Errorf("%w.\nTo leave %s out, name the other backends in backends", err, b.name)
				}
				return err
			})
		}
	}
	switch err := searches.Wait(); {
	case err != nil:
		return m, err
	case len(searched) == 0 && !m.Types.IsNull():
		return m, errors.New("none of the types is on one of the backends. Leave out types or backends")
	case len(searched) == 0:
		return m, errNoBackend
	}
	return m.filled(found, searched), nil
}

func (s *Search) run(ctx context.Context) error {
	s.reads, ctx = errgroup.WithContext(ctx)
	s.reads.SetLimit(parallelReads + 1)
	s.reads.Go(func() error { return s.backend.Search(ctx, s) })
	return s.reads.Wait()
}
