package adapter

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

func TestSetsAreEqualInAnyOrderAndListsAreNot(t *testing.T) {
	texts := schema.ListAttribute{ElementType: types.StringType}
	set := schema.ListAttribute{ElementType: types.StringType, Validators: Set{}.Validators()}
	of := schema.Schema{Attributes: map[string]schema.Attribute{"selector": schema.SingleNestedAttribute{Attributes: map[string]schema.Attribute{
		"expressions": schema.ListNestedAttribute{
			Validators:   Set{}.Validators(),
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{"set": set, "list": texts}},
		},
	}}}}
	type model struct {
		Selector types.Object `tfsdk:"selector"`
	}
	var diags diag.Diagnostics
	ctx := t.Context()
	laidOut := layoutOf[model](ctx, of)
	read := func(expressions string) values {
		raw, err := tfprotov6.RawState{JSON: []byte(`{"selector":{"expressions":` + expressions + `}}`)}.Unmarshal(of.Type().TerraformType(ctx))
		if err != nil {
			t.Fatal(err)
		}
		return unpack(raw, &diags)
	}
	base := laidOut.pick(read(`[{"set":["a","b"],"list":["x","y"]},{"set":["c"]}]`))["selector"]
	for other, want := range map[string]bool{
		`[{"set":["c"]},{"set":["b","a"],"list":["x","y"]}]`: true,
		`[{"set":["a","b"],"list":["y","x"]},{"set":["c"]}]`: false,
		`[{"set":["a","c"],"list":["x","y"]},{"set":["b"]}]`: false,
		`[]`:   false,
		`null`: false,
	} {
		picked := laidOut.pick(read(other))["selector"]
		encoded := laidOut.encode(ctx, new(laidOut.decode(ctx, read(other), &diags)), &diags)["selector"]
		if picked.Equal(base) != want || encoded.Equal(base) != want || diags.HasError() {
			t.Errorf("%s is %v from Terraform and %v from a model; want equal to be %v. %v", other, picked, encoded, want, diags)
		}
	}
}
