package adapter

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// modifyBulk runs the plan modifiers of the maps that the framework has not seen. Terraform lets such a map plan only its
// configuration or its whole prior value, and the second is safe only in a plan that is final, as [Planning.Final] explains.
func (p *planner[M, S, L]) modifyBulk(ctx context.Context) {
	if p.kind.Members != nil {
		// Its map may be computed, which the resource's Plan has done.
		return
	}
	for _, name := range p.kind.Bulk {
		p.plan.own[name] = p.config.own[name]
	}
	if len(p.kind.Bulk) == 0 || !p.inState || !p.refreshed() {
		return
	}
	modified, changed := maps.Clone(p.plan.own), false
	for _, name := range p.kind.Bulk {
		if attribute, ok := p.kind.Attributes[name].(schema.MapAttribute); ok && !modified[name].Equal(p.configured[name]) {
			modified[name], changed = p.modifyMap(ctx, name, attribute), true
		}
	}
	if changed && !p.diags.HasError() && p.empty(p.edited(modified)) {
		p.plan.own = modified
	}
}

// modifyMap shows the modifiers the resource's own attributes. Their state is what the last apply left, since during
// a pause the real one follows the object.
func (p *planner[M, S, L]) modifyMap(ctx context.Context, name string, attribute schema.MapAttribute) tftypes.Value {
	own := schema.Schema{Attributes: p.kind.Attributes, Blocks: p.kind.Blocks}
	whole := func(v values) tftypes.Value {
		return tftypes.NewValue(own.Type().TerraformType(ctx), map[string]tftypes.Value(v))
	}
	mapIn := func(v values) types.Map {
		value, err := attribute.GetType().ValueFromTerraform(ctx, v[name])
		if err != nil {
			p.diags.AddError("Could not read "+name, err.Error())
		}
		decoded, _ := value.(types.Map)
		return decoded
	}
	config := mapIn(p.config.own)
	req := planmodifier.MapRequest{
		Path: path.Root(name), PathExpression: path.MatchRoot(name),
		Config: tfsdk.Config{Schema: own, Raw: whole(p.config.own)}, ConfigValue: config,
		Plan: tfsdk.Plan{Schema: own, Raw: whole(p.plan.own)}, PlanValue: config,
		State: tfsdk.State{Schema: own, Raw: whole(p.configured)}, StateValue: mapIn(p.configured),
	}
	for _, modifier := range attribute.PlanModifiers {
		resp := planmodifier.MapResponse{PlanValue: req.PlanValue}
		modifier.PlanModifyMap(ctx, req, &resp)
		p.diags.Append(resp.Diagnostics...)
		req.PlanValue = resp.PlanValue
	}
	planned, err := req.PlanValue.ToTerraformValue(ctx)
	if err != nil {
		p.diags.AddError("Could not write "+name, err.Error())
	}
	return planned
}
