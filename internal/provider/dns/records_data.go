package dns

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/azure/zonefile"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/provider/adapter"
)

type recordsData struct {
	ZoneID     types.String `tfsdk:"zone_id"`
	RecordSets types.Map    `tfsdk:"record_sets"`
	Owners     types.Map    `tfsdk:"owners"`
	ZoneFile   types.String `tfsdk:"zone_file"`
}

func (f *family) recordsDataSource() *adapter.DataSource[recordsData] {
	return &adapter.DataSource[recordsData]{
		Name: "private_dns_records", Noun: "record sets",
		Schema: schema.Schema{
			MarkdownDescription: "Reads all the record sets of a private DNS zone, whoever owns them. The SOA is left out.",
			Attributes: map[string]schema.Attribute{
				"zone_id": schema.StringAttribute{
					MarkdownDescription: "The zone's ARM ID.", Required: true, Validators: []validator.String{adapter.Check(checkZoneID)},
				},
				"record_sets": schema.MapAttribute{
					MarkdownDescription: "The record sets by `<name>/<type>`, each as its TTL and values, as in the resource.",
					ElementType:         types.StringType, Computed: true,
				},
				"owners": schema.MapAttribute{
					MarkdownDescription: "The owner of each record set that is marked as someone's, such as `team-b`, `external-dns:<id>`, " +
						"`private-endpoint:<name>` or `auto-registration`.",
					ElementType: types.StringType, Computed: true,
				},
				"zone_file": schema.StringAttribute{
					MarkdownDescription: "A zone file that reads back as `record_sets`. A record set with no records, which no file can hold, is a comment.",
					Computed:            true,
				},
			},
		},
		Subject: func(config recordsData) string { return config.ZoneID.ValueString() },
		Read:    f.readRecords,
	}
}

func (f *family) readRecords(ctx context.Context, e *engine.Engine, model recordsData) (recordsData, error) {
	zone, err := privatedns.ParseZoneID(model.ZoneID.ValueString())
	if err != nil {
		return model, err
	}
	found, err := f.service.FindRecordSets(zone, "", func(attempt func(context.Context) error) error { return e.Retry(ctx, zone.String(), attempt) })
	if azure.NotFound(err) {
		return model, adapter.ErrNotFound
	} else if err != nil {
		return model, err
	}
	sets, summaries, owners := map[string]zonefile.RecordSet{}, map[string]string{}, map[string]string{}
	for _, object := range found {
		set := fileForm(object.Live)
		sets[set.Key()], summaries[set.Key()] = set, set.Summary()
		if ownership, owner := e.Owners().OwnershipOf(&object.Observation); ownership != engine.Unmarked {
			owners[set.Key()] = owner
		}
	}
	model.RecordSets, model.Owners = mapValue(summaries), mapValue(owners)
	model.ZoneFile = types.StringValue(zonefile.Format(sets, strings.ToLower(zone.Name)))
	return model, nil
}
