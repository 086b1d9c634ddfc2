package adapter

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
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
	attributes map[string]schema.Attribute
	own        layout[M]
	shared     layout[lifecycle]
	diags      *diag.Diagnostics
}

func (k *Resource[M, S, L]) codec(ctx context.Context, diags *diag.Diagnostics) codec[M] {
	k.laidOut.Do(func() {
		k.own = layoutOf[M](ctx, schema.Schema{Attributes: k.Attributes, Blocks: k.Blocks})
		k.shared = layoutOf[lifecycle](ctx, lifecycleSchema(ctx, k.Timeout))
	})
	return codec[M]{attributes: k.Attributes, own: k.own, shared: k.shared, diags: diags}
}

// split takes a whole resource apart. A null one gives null attributes.
func (c codec[M]) split(ctx context.Context, raw tftypes.Value) *instance {
	all := unpack(raw, c.diags)
	return &instance{own: c.own.pick(all), lifecycle: c.shared.decode(ctx, all, c.diags)}
}

// join puts a resource of the given type together again.
func (c codec[M]) join(ctx context.Context, in *instance, whole tftypes.Type) tftypes.Value {
	return tftypes.NewValue(whole, map[string]tftypes.Value(c.flatten(ctx, in)))
}

func (c codec[M]) flatten(ctx context.Context, in *instance) values {
	all := c.shared.encode(ctx, &in.lifecycle, c.diags)
	maps.Copy(all, in.own)
	return all
}

func (c codec[M]) decode(ctx context.Context, own values) M {
	return c.own.decode(ctx, own, c.diags)
}

func (c codec[M]) encode(ctx context.Context, model M) values {
	return c.own.encode(ctx, &model, c.diags)
}

// output reports whether an attribute is one that only the provider sets.
func (c codec[M]) output(name string) bool {
	attribute, ok := c.attributes[name]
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
