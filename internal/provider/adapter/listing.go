package adapter

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// Listing is a resource's [Lister] without its type parameters, for a caller that reads many types alike.
type Listing interface {
	TypeName() string
	HasFilter(name string) bool
	// Find returns the objects in scope that keep accepts.
	Find(ctx context.Context, filters map[string]string, repeat retry.Func, keep func(*engine.Observation) bool) ([]Found, error)
}

// Found is one object of a [Listing].
type Found struct {
	*engine.Observation
	// Name names the object for people.
	Name string
}

// Listings returns a listing for each of a family's resources that has a [Lister].
func Listings(family Family) []Listing {
	var surface Surface
	family.AddTo(&surface)
	var listings []Listing
	for _, newList := range surface.ListResources {
		if listing, ok := newList().(Listing); ok {
			listings = append(listings, listing)
		}
	}
	return listings
}

var _ Listing = (*listed[struct{}, engine.Spec, struct{}])(nil)

func (r *listed[M, S, L]) TypeName() string { return r.kind.typeName() }

func (r *listed[M, S, L]) HasFilter(name string) bool {
	_, has := r.kind.Lister.Filters[name]
	return has
}

func (r *listed[M, S, L]) Find(ctx context.Context, filters map[string]string, repeat retry.Func, keep func(*engine.Observation) bool) ([]Found, error) {
	objects, err := r.kind.Lister.List(ctx, filters, repeat)
	if err != nil {
		return nil, err
	}
	var described resource.SchemaResponse
	r.Schema(ctx, resource.SchemaRequest{}, &described)
	whole := described.Schema.Type().TerraformType(ctx)

	var found []Found
	for _, object := range objects {
		if !keep(&object.Observation) {
			continue
		}
		var diags diag.Diagnostics
		c := r.kind.codec(ctx, &diags)
		own := r.addressed(ctx, c, object.ID, whole).own
		spec := r.spec(ctx, c, r.project(ctx, c, own, View[M, L]{Object: object, Imported: true}))
		if diags.HasError() {
			return nil, fmt.Errorf("%s: %s", object.ID, diags.Errors()[0].Detail())
		}
		found = append(found, Found{Observation: &object.Observation, Name: spec.String()})
	}
	return found, nil
}
