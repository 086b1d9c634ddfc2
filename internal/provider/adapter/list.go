package adapter

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// Lister defines a list resource for `terraform query`. The adapter adds the filter on ownership.
type Lister[L any] struct {
	Description string
	// Filters narrow the scope of the search.
	Filters map[string]schema.StringAttribute
	// List returns every object in scope, as Observe would. filters holds those that are set. Each
	// request, or each page, goes through retry.
	List func(ctx context.Context, filters map[string]string, repeat retry.Func) ([]*engine.Object[L], error)
	// Parent, which is optional, returns the markers of the object that this one is part of.
	Parent func(L) []string
}

// The values of the ownership filter.
const (
	ownershipOurs     = "ours"
	ownershipUnmarked = "unmarked"
	ownershipOthers   = "others"
)

type listed[M any, S engine.Spec, L any] struct {
	managed[M, S, L]
}

var _ list.ListResourceWithConfigure = (*listed[struct{}, engine.Spec, struct{}])(nil)

func (k *Resource[M, S, L]) newListResource() list.ListResource {
	return &listed[M, S, L]{managed[M, S, L]{kind: k, session: &Session{}}}
}

func (r *listed[M, S, L]) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = schema.Schema{MarkdownDescription: r.kind.Lister.Description, Attributes: map[string]schema.Attribute{
		"ownership": schema.StringAttribute{
			MarkdownDescription: fmt.Sprintf("Lists only the objects that are `%s` (the provider's owner's), `%s`, or `%s`' "+
				"(any other owner's or tool's, previous owners included). All are listed by default.",
				ownershipOurs, ownershipUnmarked, ownershipOthers),
			Optional:   true,
			Validators: []validator.String{stringvalidator.OneOf(ownershipOurs, ownershipUnmarked, ownershipOthers)},
		},
	}}
	for name, filter := range r.kind.Lister.Filters {
		resp.Schema.Attributes[name] = filter
	}
}

func (r *listed[M, S, L]) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diags diag.Diagnostics
	objects := r.find(ctx, req, &diags)
	if diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		for _, object := range objects {
			if !yield(r.result(ctx, req, object)) {
				return
			}
		}
	}
}

func (r *listed[M, S, L]) find(ctx context.Context, req list.ListRequest, diags *diag.Diagnostics) []*engine.Object[L] {
	filters := map[string]string{}
	for name, value := range unpack(req.Config.Raw, diags) {
		var text string
		if err := value.As(&text); err != nil {
			diags.AddError("Filter is not known", name+" must be known when the query runs.")
		} else if text != "" {
			filters[name] = text
		}
	}
	if !r.usable(diags) {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	words := wording{noun: r.kind.Driver().Noun, name: "the list of " + r.kind.typeName()}
	objects, err := r.kind.Lister.List(ctx, filters, func(attempt func(context.Context) error) error {
		return r.session.engine.Retry(ctx, words.name, attempt)
	})
	if err != nil {
		r.session.fail(diags, words.failure(finding, err))
		return nil
	}
	objects = slices.DeleteFunc(objects, func(object *engine.Object[L]) bool {
		return filters["ownership"] != "" && filters["ownership"] != r.ownership(object)
	})
	if req.Limit > 0 && int64(len(objects)) > req.Limit {
		objects = objects[:req.Limit]
	}
	return objects
}

func (r *listed[M, S, L]) ownership(object *engine.Object[L]) string {
	owners := r.session.engine.Owners()
	switch ownership, _ := owners.OwnershipOf(&object.Observation); {
	case ownership == engine.Unmarked && !r.withinAnothers(object):
		return ownershipUnmarked
	case ownership == engine.SameOwner:
		return ownershipOurs
	default:
		return ownershipOthers
	}
}

func (r *listed[M, S, L]) withinAnothers(object *engine.Object[L]) bool {
	if r.kind.Lister.Parent == nil {
		return false
	}
	parent, _ := r.session.engine.Owners().OwnershipOf(&engine.Observation{Markers: r.kind.Lister.Parent(object.Live)})
	return parent >= engine.PreviousOwner
}

func (r *listed[M, S, L]) result(ctx context.Context, req list.ListRequest, object *engine.Object[L]) list.ListResult {
	result := req.NewListResult(ctx)
	c := r.kind.codec(ctx, &result.Diagnostics)
	whole := result.Resource.Raw.Type()
	in := r.addressed(ctx, c, object.ID, whole)
	if result.Diagnostics.HasError() {
		return result
	}
	r.describe(ctx, c, in, object)
	if spec := r.spec(ctx, c, in.own); !result.Diagnostics.HasError() {
		result.DisplayName = cmp.Or(object.Name, spec.String())
		if !in.Owner.IsNull() {
			result.DisplayName += ", owned by " + in.Owner.ValueString()
		}
	}
	setIdentity(ctx, result.Identity, in.ID, &result.Diagnostics)
	if req.IncludeResource {
		result.Resource.Raw = c.join(ctx, in, whole)
	}
	return result
}
