package dns

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/azure/zonefile"
)

type parseZoneFile struct{}

type parsedRecordSet struct {
	Name    string   `tfsdk:"name"`
	Type    string   `tfsdk:"type"`
	TTL     int64    `tfsdk:"ttl"`
	Records []string `tfsdk:"records"`
}

func newParseZoneFile() function.Function { return parseZoneFile{} }

func (parseZoneFile) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "parse_zone_file"
}

func (parseZoneFile) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Reads a BIND zone file into record sets.",
		MarkdownDescription: "Returns a map that is ready for `for_each` on `reconcile_private_dns_record_set`. Its keys are " +
			"`<name>/<type>`, as in `api/A`, and each value has `name`, `type`, `ttl` and `records`. " +
			"The SOA and the NS records at the apex are left out, since Azure provides them.",
		Parameters: []function.Parameter{
			function.StringParameter{Name: "text", MarkdownDescription: "The file's contents, of up to 16 MiB."},
			function.StringParameter{Name: "origin", MarkdownDescription: "The zone's name, with or without a final dot."},
		},
		Return: function.MapReturn{ElementType: types.ObjectType{AttrTypes: map[string]attr.Type{
			"name": types.StringType, "type": types.StringType, "ttl": types.Int64Type, "records": types.SetType{ElemType: types.StringType},
		}}},
	}
}

func (parseZoneFile) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var text, origin string
	if resp.Error = req.Arguments.Get(ctx, &text, &origin); resp.Error != nil {
		return
	}
	origin = strings.TrimSuffix(origin, ".")
	if err := privatedns.CheckZoneName(origin); err != nil {
		resp.Error = function.NewArgumentFuncError(1, err.Error())
		return
	}
	sets, err := zonefile.Parse(text, origin)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	result := make(map[string]parsedRecordSet, len(sets))
	for key, set := range sets {
		result[key] = parsedRecordSet{Name: set.Name, Type: string(set.Type), TTL: set.TTL, Records: set.Records}
	}
	resp.Error = resp.Result.Set(ctx, result)
}
