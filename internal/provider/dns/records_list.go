package dns

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/retry"
)

var _ interface {
	list.ListResourceWithConfigure
	adapter.Listing
} = (*records)(nil)

func (r *records) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Finds what `reconcile_private_dns_records` resources of any state have left in one zone, or in every zone of a " +
			"subscription or resource group. To import a zone's unmarked record sets, give the zone's own ID.",
		Attributes: map[string]schema.Attribute{},
	}
	for name, filter := range contentFilters() {
		resp.Schema.Attributes[name] = filter
	}
}

func (r *records) HasFilter(name string) bool {
	_, has := contentFilters()[name]
	return has
}

func (r *records) Find(_ context.Context, filters map[string]string, repeat retry.Func, keep func(*engine.Observation) bool) ([]adapter.Found, error) {
	scope, err := r.family.scope(filters)
	if err != nil {
		return nil, err
	}
	collections, err := r.family.service.FindCollections(scope, repeat)
	var found []adapter.Found
	for _, c := range collections {
		if keep(&c.Observation) {
			found = append(found, adapter.Found{Observation: &c.Observation, Name: c.Live.String()})
		}
	}
	return found, err
}

func (r *records) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diags diag.Diagnostics
	filters := map[string]string{}
	for name := range contentFilters() {
		var value types.String
		diags.Append(req.Config.GetAttribute(ctx, path.Root(name), &value)...)
		filters[name] = value.ValueString()
	}
	var found []adapter.Found
	if r.Usable(&diags) {
		limited, cancel := context.WithTimeout(ctx, r.ReadTimeout())
		defer cancel()
		var err error
		repeat := func(attempt func(context.Context) error) error { return r.Engine().Retry(limited, r.Noun, attempt) }
		if found, err = r.Find(limited, filters, repeat, func(*engine.Observation) bool { return true }); err != nil {
			r.Fail(&diags, r.ReadFailure("the list of "+r.TypeName(), err))
		}
	}
	if diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		for i, collection := range found {
			if req.Limit > 0 && int64(i) == req.Limit || !yield(r.listed(ctx, req, collection)) {
				return
			}
		}
	}
}

// listed describes a collection as its import would.
func (r *records) listed(ctx context.Context, req list.ListRequest, found adapter.Found) list.ListResult {
	result := req.NewListResult(ctx)
	diags := &result.Diagnostics
	result.DisplayName = found.Name + ", held by " + found.Markers[0]
	if r.SetIdentity(ctx, result.Identity, types.StringValue(found.ID), diags); !req.IncludeResource {
		return result
	}
	id, _ := privatedns.ParseCollectionID(found.ID) // It was made from one.
	model := r.imported(ctx, id, &tfsdk.State{Schema: result.Resource.Schema, Raw: result.Resource.Raw}, diags)
	ctx, cancel := context.WithTimeout(ctx, r.ReadTimeout())
	defer cancel()
	seen, err := r.observe(ctx, r.request(engine.IntentKeep, model, recordsPrivate{Holding: privatedns.Holding{Imported: true}}, diags))
	if err != nil {
		r.Fail(diags, r.ReadFailure(found.Name, err))
		return result
	}
	r.absorb(&model, seen)
	diags.Append(result.Resource.Set(ctx, &model)...)
	return result
}
