package adapter

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Upgrade leads from one version of a schema to the next, in which an attribute has another type.
type Upgrade struct {
	Attribute string
	// From is the type that the attribute had. Convert is given a value of it, which may be null.
	From    attr.Type
	Convert func(stored attr.Value) attr.Value
}

func (u Upgrade) apply(ctx context.Context, stored tftypes.Value) (tftypes.Value, error) {
	value, err := u.From.ValueFromTerraform(ctx, stored)
	if err != nil {
		return stored, err
	}
	return u.Convert(value).ToTerraformValue(ctx)
}

func (r *managed[M, S, L]) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	upgraders := map[int64]resource.StateUpgrader{}
	for version := range r.kind.Upgrades {
		upgrade := func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			state, err := upgraded(ctx, req.RawState, resp.State.Schema.Type().TerraformType(ctx), r.kind.Upgrades[version:])
			if err != nil {
				resp.Diagnostics.AddError("Could not read the resource's values", err.Error())
				return
			}
			resp.State.Raw = state
		}
		upgraders[int64(version)] = resource.StateUpgrader{StateUpgrader: upgrade}
	}
	return upgraders
}

// upgraded reads a state that was stored before the given upgrades, and returns it as a value of the current type.
func upgraded(ctx context.Context, stored *tfprotov6.RawState, whole tftypes.Type, upgrades []Upgrade) (tftypes.Value, error) {
	current, _ := whole.(tftypes.Object)
	before := tftypes.Object{AttributeTypes: maps.Clone(current.AttributeTypes)}
	for _, u := range slices.Backward(upgrades) {
		before.AttributeTypes[u.Attribute] = u.From.TerraformType(ctx)
	}
	state, err := stored.Unmarshal(before)
	if err != nil {
		return state, err
	}
	var all map[string]tftypes.Value
	if err := state.As(&all); err != nil {
		return state, err
	}
	for _, u := range upgrades {
		if all[u.Attribute], err = u.apply(ctx, all[u.Attribute]); err != nil {
			return state, err
		}
	}
	return tftypes.NewValue(whole, all), nil
}

// upgradeConfigured converts the values in private state, which Terraform does not pass to an upgrade.
func (p *private) upgradeConfigured(ctx context.Context, upgrades []Upgrade) {
	for _, u := range upgrades {
		packed, kept := p.Configured[u.Attribute]
		if !kept {
			continue
		}
		// A value that does not decode has a later type already.
		value, err := tfprotov6.DynamicValue{MsgPack: packed}.Unmarshal(u.From.TerraformType(ctx))
		if err == nil {
			value, err = u.apply(ctx, value)
		}
		if err != nil {
			continue
		}
		if converted, err := tfprotov6.NewDynamicValue(value.Type(), value); err == nil {
			p.Configured[u.Attribute] = converted.MsgPack
		}
	}
}
