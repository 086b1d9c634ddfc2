package adapter

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// values is an object's top-level attributes and blocks.
type values map[string]tftypes.Value

// instance is a configuration, plan or state, split into the kind's own part and the lifecycle.
type instance struct {
	own values
	lifecycle
}

// codec converts between Terraform's values, instances and a kind's model. It collects its diagnostics,
// and once there is an error its results are not to be used.
type codec[M any] struct {
	own, shared schema.Schema
	diags       *diag.Diagnostics
}

func (k *Kind[M, S, L]) codec(ctx context.Context, diags *diag.Diagnostics) codec[M] {
	return codec[M]{
		own:    schema.Schema{Attributes: k.Attributes, Blocks: k.Blocks},
		shared: lifecycleSchema(ctx, k.Timeout),
		diags:  diags,
	}
}

// split takes a whole resource apart. A null one gives null attributes.
func (c codec[M]) split(ctx context.Context, raw tftypes.Value) *instance {
	all := unpack(raw, c.diags)
	in := &instance{own: pick(ctx, c.own, all)}
	c.diags.Append(stateOf(ctx, c.shared, pick(ctx, c.shared, all)).Get(ctx, &in.lifecycle)...)
	return in
}

// join puts a resource of the given type together again.
func (c codec[M]) join(ctx context.Context, in *instance, whole tftypes.Type) tftypes.Value {
	return tftypes.NewValue(whole, map[string]tftypes.Value(c.flatten(ctx, in)))
}

func (c codec[M]) flatten(ctx context.Context, in *instance) values {
	all := valuesOf(ctx, c.shared, &in.lifecycle, c.diags)
	maps.Copy(all, in.own)
	return all
}

func (c codec[M]) decode(ctx context.Context, own values) M {
	var model M
	c.diags.Append(stateOf(ctx, c.own, own).Get(ctx, &model)...)
	return model
}

func (c codec[M]) encode(ctx context.Context, model M) values {
	return valuesOf(ctx, c.own, &model, c.diags)
}

func valuesOf[T any](ctx context.Context, of schema.Schema, model *T, diags *diag.Diagnostics) values {
	state := tfsdk.State{Schema: of}
	set := state.Set(ctx, model)
	if diags.Append(set...); set.HasError() {
		return pick(ctx, of, nil)
	}
	return unpack(state.Raw, diags)
}

// output reports whether an attribute is one that only the provider sets.
func (c codec[M]) output(name string) bool {
	attribute, ok := c.own.Attributes[name]
	return ok && attribute.IsComputed() && !attribute.IsOptional()
}

func unpack(raw tftypes.Value, diags *diag.Diagnostics) values {
	var all map[string]tftypes.Value
	if err := raw.As(&all); err != nil {
		diags.AddError("Could not read the resource's values", err.Error())
	}
	// The map that As returns is the value's own.
	unpacked := make(values, len(all))
	maps.Copy(unpacked, all)
	return unpacked
}

// pick returns the values that a schema has, with null for any that are missing.
func pick(ctx context.Context, of schema.Schema, all values) values {
	picked := values{}
	object, _ := of.Type().TerraformType(ctx).(tftypes.Object)
	for name, typ := range object.AttributeTypes {
		value, ok := all[name]
		if !ok {
			value = tftypes.NewValue(typ, nil)
		}
		picked[name] = value
	}
	return picked
}

func stateOf(ctx context.Context, of schema.Schema, from values) tfsdk.State {
	return tfsdk.State{Schema: of, Raw: tftypes.NewValue(of.Type().TerraformType(ctx), map[string]tftypes.Value(from))}
}

// known returns the values with null in place of each one that is not wholly known.
func (v values) known() values {
	known := maps.Clone(v)
	for name, value := range v {
		if !value.IsFullyKnown() {
			known[name] = tftypes.NewValue(value.Type(), nil)
		}
	}
	return known
}
