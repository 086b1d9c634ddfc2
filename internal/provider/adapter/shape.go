package adapter

import (
	"bytes"
	"context"
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// shape is what a [Shortcut] needs to know of a schema.
type shape struct {
	whole    tftypes.Type
	defaults values
	// nested names the defaults that are objects, for which Terraform proposes null and not what state has.
	nested []string
	// plain says that the framework would do nothing to an unchanged value but put in those defaults.
	plain bool
}

func (k *Resource[M, S, L]) shape(ctx context.Context) *shape {
	k.shaped.Do(func() {
		var resp resource.SchemaResponse
		k.newResource().Schema(ctx, resource.SchemaRequest{}, &resp)
		k.shapeOnce = shapeOf(ctx, resp.Schema)
	})
	return k.shapeOnce
}

func shapeOf(ctx context.Context, of schema.Schema) *shape {
	s := &shape{whole: of.Type().TerraformType(ctx), defaults: values{}, plain: true}
	for name, attribute := range of.Attributes {
		s.plain = s.plain && plainWithin(attribute)
		if fallback := defaultOf(attribute); fallback != nil {
			value := defaultValue(ctx, fallback)
			if value == nil {
				return &shape{whole: s.whole}
			}
			raw, err := value.ToTerraformValue(ctx)
			s.defaults[name], s.plain = raw, s.plain && err == nil
			if _, ok := attribute.(schema.NestedAttribute); ok {
				s.nested = append(s.nested, name)
			}
		}
	}
	for _, block := range of.Blocks {
		single, ok := block.(schema.SingleNestedBlock)
		s.plain = s.plain && ok && len(single.Blocks) == 0 && plainWithin(schema.SingleNestedAttribute{Attributes: single.Attributes})
	}
	return s
}

func plainWithin(attribute schema.Attribute) bool {
	if nested, ok := attribute.(schema.NestedAttribute); ok {
		for _, inner := range nested.GetNestedObject().GetAttributes() {
			if defaultOf(inner) != nil || !plainWithin(inner) {
				return false
			}
		}
	}
	return !attribute.IsWriteOnly()
}

// defaultOf returns an attribute's Default, of which each type of attribute has its own.
func defaultOf(attribute schema.Attribute) defaults.Describer {
	fallback, _ := reflect.ValueOf(attribute).FieldByName("Default").Interface().(defaults.Describer)
	return fallback
}

// defaultValue returns nil for a type of default that no schema has had a need of.
func defaultValue(ctx context.Context, fallback defaults.Describer) attr.Value {
	switch fallback := fallback.(type) {
	case defaults.String:
		var resp defaults.StringResponse
		fallback.DefaultString(ctx, defaults.StringRequest{}, &resp)
		return resp.PlanValue
	case defaults.Bool:
		var resp defaults.BoolResponse
		fallback.DefaultBool(ctx, defaults.BoolRequest{}, &resp)
		return resp.PlanValue
	case defaults.Int64:
		var resp defaults.Int64Response
		fallback.DefaultInt64(ctx, defaults.Int64Request{}, &resp)
		return resp.PlanValue
	case defaults.Object:
		var resp defaults.ObjectResponse
		fallback.DefaultObject(ctx, defaults.ObjectRequest{}, &resp)
		return resp.PlanValue
	default:
		return nil
	}
}

// proposesNothing reports whether a proposed state is the prior one, apart from what is left to a default.
func (s *shape) proposesNothing(prior, proposed *tfprotov6.DynamicValue) bool {
	if same := bytes.Equal(prior.MsgPack, proposed.MsgPack); same || len(s.nested) == 0 {
		return same
	}
	var diags diag.Diagnostics
	state, stateErr := prior.Unmarshal(s.whole)
	plan, planErr := proposed.Unmarshal(s.whole)
	if stateErr != nil || planErr != nil || state.IsNull() || plan.IsNull() {
		return false
	}
	planned := unpack(plan, &diags)
	for _, name := range s.nested {
		if planned[name].IsNull() {
			planned[name] = s.defaults[name]
		}
	}
	return maps.EqualFunc(unpack(state, &diags), planned, tftypes.Value.Equal) && !diags.HasError()
}

// keepsDefaults reports whether each argument that is left out has its default in state already.
func (s *shape) keepsDefaults(config, state values) bool {
	for name, fallback := range s.defaults {
		if config[name].IsNull() && !state[name].Equal(fallback) {
			return false
		}
	}
	return true
}
