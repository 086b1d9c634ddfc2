package dns

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/azure/zonefile"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// records is reconcile_private_dns_records.
type records struct {
	adapter.Collection
	family *family
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
	resource.ResourceWithIdentity
	resource.ResourceWithMoveState
} = (*records)(nil)

type recordsModel struct {
	ZoneID     types.String `tfsdk:"zone_id"`
	ZoneFile   types.String `tfsdk:"zone_file"`
	RecordSets types.Map    `tfsdk:"record_sets"`
	Unlisted   types.String `tfsdk:"unlisted"`
	MaxDeletes types.Int64  `tfsdk:"max_deletes"`
	adapter.Lifecycle
}

func (f *family) records() *records {
	return &records{family: f, Collection: adapter.Collection{Name: "private_dns_records", Noun: "record sets", MemberNoun: f.service.RecordSets().Noun}}
}

func (r *records) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.WithLifecycle(ctx, timeout, map[string]schema.Attribute{
		"zone_id": zoneIDAttribute,
		"zone_file": schema.StringAttribute{
			MarkdownDescription: "The text of a BIND zone file, of up to 16 MiB. It is write-only, so that plans show `record_sets` and not the text. " +
				"That needs Terraform or OpenTofu 1.11.",
			Optional: true, WriteOnly: true,
		},
		"record_sets": schema.MapAttribute{
			MarkdownDescription: "The record sets by `<name>/<type>`, each as its TTL and values: `\"api/A\" = \"300 10.0.0.4 10.0.0.5\"`. " +
				"Names are whole and TXT values quoted. It is computed from `zone_file`, or can be set in its place.",
			ElementType: types.StringType, Optional: true, Computed: true,
		},
		"unlisted": schema.StringAttribute{
			MarkdownDescription: "What to do about record sets that are in no file and are nobody's: `report` them in `drift` (the default), " +
				"`keep` them without a word, or `delete` them.",
			Optional: true, Computed: true, Default: stringdefault.StaticString(string(privatedns.UnlistedReport)),
			Validators: []validator.String{
				stringvalidator.OneOf(string(privatedns.UnlistedReport), string(privatedns.UnlistedKeep), string(privatedns.UnlistedDelete)),
			},
		},
		"max_deletes": schema.Int64Attribute{
			MarkdownDescription: "The most record sets that one update may delete. Defaults to 30% of them, or 10 if that is more. It does not limit a destroy.",
			Optional:            true, Validators: []validator.Int64{int64validator.AtLeast(0)},
		},
	})
	resp.Schema.MarkdownDescription = "Many record sets of an Azure private DNS zone as one resource, from a zone file. " +
		"`if_exists` and the pause mark apply to each record set."
}

func (r *records) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	adapter.Restore(ctx, &req.Config.Raw, nil, nil, nil, &resp.Diagnostics)
	var config recordsModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	// The schema's validators never see a map that is carried.
	var nulls validator.MapResponse
	mapvalidator.NoNullValues().ValidateMap(ctx, validator.MapRequest{Path: path.Root("record_sets"), ConfigValue: config.RecordSets}, &nulls)
	resp.Diagnostics.Append(nulls.Diagnostics...)
	switch file, sets := config.ZoneFile, config.RecordSets; {
	case file.IsUnknown() || sets.IsUnknown():
	case file.IsNull() == sets.IsNull():
		resp.Diagnostics.AddAttributeError(path.Root("zone_file"), "Invalid record sets", "Set either zone_file or record_sets.")
	default:
		r.configured(config, &resp.Diagnostics)
	}
}

func (r *records) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	text := req.ID
	if text == "" && req.Identity != nil && !req.Identity.Raw.IsNull() {
		resp.Diagnostics.Append(req.Identity.GetAttribute(ctx, path.Root("id"), &text)...)
	}
	id, err := privatedns.ParseCollectionID(strings.TrimSpace(text))
	if err != nil {
		resp.Diagnostics.AddError("Malformed import ID", fmt.Sprintf("%q is not the ID of a %s: %v.", text, r.TypeName(), err))
		return
	}
	state := r.imported(ctx, id, &resp.State, &resp.Diagnostics)
	r.save(ctx, state, recordsPrivate{Holding: privatedns.Holding{Imported: true}}, &resp.State, resp.Identity, resp.Private, &resp.Diagnostics)
}

// MoveState only gives the way that works, since Terraform lets no more than one resource move to an address.
func (r *records) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(_ context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		resp.Diagnostics.AddError("Record sets cannot be moved into a zone file", fmt.Sprintf("Drop each %s with a removed block that has destroy = false, "+
			`list its record set in the file, and set if_exists = "adopt".`, req.SourceTypeName))
	}}}
}

// imported returns a resource that holds only its defaults and what its ID says. empty is a null state.
func (r *records) imported(ctx context.Context, id privatedns.CollectionID, empty *tfsdk.State, diags *diag.Diagnostics) (state recordsModel) {
	diags.Append(empty.SetAttribute(ctx, path.Root("id"), id.ImportID())...)
	diags.Append(empty.Get(ctx, &state)...)
	r.Imported(&state.Lifecycle)
	state.ZoneID, state.Claim = types.StringValue(id.Zone.ImportID()), types.StringValue(privatedns.NewCollectionClaim())
	state.Unlisted = types.StringValue(string(privatedns.UnlistedReport))
	return state
}

// recordsPrivate is what the resource keeps in private state. It is a stored format.
type recordsPrivate struct {
	Format int `json:"format"`
	privatedns.Holding
	// Extra lists the keys of record_sets that are not configured, and Pending says that there is work which no attribute shows.
	Extra   []string `json:"extra,omitempty"`
	Pending bool     `json:"pending,omitempty"`
	// Successor is set by the plan of a create, which in a replacement is what reaches the destroy. It is that create's zone_id.
	Successor *string `json:"successor,omitempty"`
}

const (
	recordsKey    = "records"
	recordsFormat = 1
)

// privateStore is the framework's private state, whose type is internal to it.
type privateStore interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func loadRecordsPrivate(ctx context.Context, store privateStore, diags *diag.Diagnostics) (kept recordsPrivate) {
	data, found := store.GetKey(ctx, recordsKey)
	if diags.Append(found...); len(data) == 0 {
		return kept
	}
	if err := json.Unmarshal(data, &kept); err != nil {
		diags.AddError("Could not read private state", fmt.Sprintf("%v. Remove the resource from state and import it again.", err))
	} else if kept.Format > recordsFormat {
		diags.AddError("State is from a newer provider", "Upgrade the provider.")
	}
	return kept
}

func (p recordsPrivate) save(ctx context.Context, store privateStore, diags *diag.Diagnostics) {
	p.Format = recordsFormat
	data, err := json.Marshal(p)
	if err != nil {
		diags.AddError("Could not write private state", err.Error())
		return
	}
	diags.Append(store.SetKey(ctx, recordsKey, data)...)
}

func (r *records) save(ctx context.Context, model recordsModel, kept recordsPrivate,
	state *tfsdk.State, identity *tfsdk.ResourceIdentity, store privateStore, diags *diag.Diagnostics,
) {
	diags.Append(state.Set(ctx, &model)...)
	r.SetIdentity(ctx, identity, model.ID, diags)
	kept.save(ctx, store, diags)
}

// request returns the resource in state, with nothing wanted yet.
func (r *records) request(intent engine.Intent, state recordsModel, kept recordsPrivate, diags *diag.Diagnostics) privatedns.CollectionRequest {
	id, err := privatedns.ParseCollectionID(state.ID.ValueString())
	invalid(diags, path.Root("id"), "id", err)
	request := privatedns.CollectionRequest{
		ID: id, Claim: state.Claim.ValueString(), Holding: kept.Holding, Intent: intent, Applied: specsOf(state.RecordSets, id.Zone),
	}
	r.steer(&request, state)
	return request
}

// steer gives a request a model's arguments.
func (r *records) steer(request *privatedns.CollectionRequest, model recordsModel) {
	request.Policy, _ = r.Policy(&model.Lifecycle)
	request.Unlisted, request.MaxDeletes = privatedns.Unlisted(model.Unlisted.ValueString()), model.MaxDeletes.ValueInt64Pointer()
}

// specsOf reads record_sets, which has been checked or has come from Azure.
func specsOf(summaries types.Map, zone privatedns.ZoneID) map[string]privatedns.RecordSetSpec {
	texts := adapter.StringMap(summaries)
	specs := make(map[string]privatedns.RecordSetSpec, len(texts))
	for key, text := range texts {
		set, _ := zonefile.ParseSummary(key, text)
		specs[key] = privatedns.RecordSetSpec{RecordSetID: privatedns.RecordSetID{Zone: zone, Type: set.Type, Name: set.Name}, TTL: set.TTL, Records: set.Records}
	}
	return specs
}

func fileForm(set privatedns.RecordSet) zonefile.RecordSet {
	return zonefile.RecordSet{Name: strings.ToLower(set.ID.Name), Type: set.ID.Type, TTL: set.TTL, Records: set.Records}
}
