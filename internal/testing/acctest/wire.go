package acctest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// configValue reads the body of a block as Terraform would send it. It takes literals and jsonencode.
func configValue(body string, schema *tfprotov6.Schema) (tftypes.Value, error) {
	file, diags := hclsyntax.ParseConfig([]byte(body+"\n"), "test.tf", hcl.InitialPos)
	if diags.HasErrors() {
		return tftypes.Value{}, diags
	}
	parsed, _ := file.Body.(*hclsyntax.Body)
	wire, err := blockJSON(parsed, schema.Block)
	if err != nil {
		return tftypes.Value{}, err
	}
	return (&tfprotov6.RawState{JSON: wire}).Unmarshal(schema.ValueType())
}

func blockJSON(body *hclsyntax.Body, schema *tfprotov6.SchemaBlock) (json.RawMessage, error) {
	fields := map[string]json.RawMessage{}
	for name, attribute := range body.Attributes {
		value, diags := attribute.Expr.Value(&hcl.EvalContext{Functions: map[string]function.Function{"jsonencode": stdlib.JSONEncodeFunc}})
		if diags.HasErrors() {
			return nil, diags
		}
		wire, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		if err != nil {
			return nil, err
		}
		if fields[name] = wire; value.IsNull() {
			delete(fields, name)
		}
	}
	found := 0
	for _, nested := range schema.BlockTypes {
		all := []json.RawMessage{}
		for _, block := range body.Blocks {
			if block.Type != nested.TypeName {
				continue
			}
			wire, err := blockJSON(block.Body, nested.Block)
			if err != nil {
				return nil, err
			}
			all, fields[nested.TypeName] = append(all, wire), wire
		}
		if found += len(all); nested.Nesting != tfprotov6.SchemaNestedBlockNestingModeSingle {
			wire, err := json.Marshal(all)
			if err != nil {
				return nil, err
			}
			fields[nested.TypeName] = wire
		}
	}
	if found != len(body.Blocks) {
		return nil, fmt.Errorf("%s has a block that its schema lacks", body.SrcRange)
	}
	return json.Marshal(fields)
}

// propose merges state into configuration as Terraform does before a plan: a computed attribute that
// is not configured keeps its value.
func propose(attributes []*tfprotov6.SchemaAttribute, config, prior tftypes.Value) tftypes.Value {
	if config.IsNull() || prior.IsNull() {
		return config
	}
	proposed, was := entries(config), entries(prior)
	for _, attribute := range attributes {
		name, nested := attribute.Name, attribute.NestedType
		switch {
		case attribute.Computed && proposed[name].IsNull() && !wasConfigured(attribute, was[name]):
			proposed[name] = was[name]
		case nested == nil || proposed[name].IsNull():
		case nested.Nesting == tfprotov6.SchemaObjectNestingModeSingle:
			proposed[name] = propose(nested.Attributes, proposed[name], was[name])
		case nested.Nesting == tfprotov6.SchemaObjectNestingModeMap:
			elements, before := entries(proposed[name]), entries(was[name])
			for key, element := range elements {
				elements[key] = propose(nested.Attributes, element, before[key])
			}
			proposed[name] = tftypes.NewValue(proposed[name].Type(), elements)
		}
	}
	return tftypes.NewValue(config.Type(), proposed)
}

// wasConfigured reports whether an optional nested attribute holds something that only a configuration can set.
// Terraform then takes its absence for a removal.
func wasConfigured(attribute *tfprotov6.SchemaAttribute, prior tftypes.Value) bool {
	nested := attribute.NestedType
	if !attribute.Optional || nested == nil || prior.IsNull() {
		return false
	}
	objects := []tftypes.Value{prior}
	if nested.Nesting == tfprotov6.SchemaObjectNestingModeMap {
		objects = slices.Collect(maps.Values(entries(prior)))
	}
	return slices.ContainsFunc(objects, func(object tftypes.Value) bool {
		return slices.ContainsFunc(nested.Attributes, func(inner *tfprotov6.SchemaAttribute) bool {
			return !inner.Computed && !entries(object)[inner.Name].IsNull()
		})
	})
}

// entries returns a copy of what an object or a map holds.
func entries(value tftypes.Value) map[string]tftypes.Value {
	var held map[string]tftypes.Value
	if err := value.As(&held); err != nil {
		panic(err)
	}
	return maps.Clone(held)
}

// brokenPromises names the attributes that Terraform would report as an inconsistent result.
func brokenPromises(planned, applied tftypes.Value) []string {
	var broken []string
	got := entries(applied)
	for name, promised := range entries(planned) {
		if !got[name].IsFullyKnown() || promised.IsFullyKnown() && !promised.Equal(got[name]) {
			broken = append(broken, name)
		}
	}
	slices.Sort(broken)
	return broken
}

// stateJSON writes a value as a state file holds it.
func stateJSON(state tftypes.Value) ([]byte, error) {
	typeJSON, err := json.Marshal(state.Type())
	if err != nil {
		return nil, err
	}
	whole, err := ctyjson.UnmarshalType(typeJSON)
	if err != nil {
		return nil, err
	}
	packed, err := tfprotov6.NewDynamicValue(state.Type(), state)
	if err != nil {
		return nil, err
	}
	value, err := msgpack.Unmarshal(packed.MsgPack, whole)
	if err != nil {
		return nil, err
	}
	return ctyjson.Marshal(value, whole)
}
