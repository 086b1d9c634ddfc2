package securitygroup

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/openstack/secgroup"
)

type parseRulesCSV struct{}

func newParseRulesCSV() function.Function { return parseRulesCSV{} }

func (parseRulesCSV) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "parse_rules_csv"
}

func (parseRulesCSV) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Reads a spreadsheet of security group rules into lines.",
		MarkdownDescription: "Returns a map that is ready for `allow` on `reconcile_security_group_rules`, with a line for each row, under the row's name. " +
			"In a sheet with no names, each rule is its own key.",
		Parameters: []function.Parameter{function.StringParameter{
			Name: "text", MarkdownDescription: fmt.Sprintf("The file's contents, of up to %d MiB.", secgroup.MaxCSVSize>>20),
		}},
		Return: function.MapReturn{ElementType: types.StringType},
	}
}

func (parseRulesCSV) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var text string
	if resp.Error = req.Arguments.Get(ctx, &text); resp.Error != nil {
		return
	}
	lines, err := secgroup.ParseCSV(text)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, err.Error())
		return
	}
	resp.Error = resp.Result.Set(ctx, stringMap(lines))
}
