package adapter

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
)

// planner works out one resource's plan. Its values follow from configuration and state alone, so that
// Terraform gets the same plan when it asks again during apply. Only warnings look at the backend.
type planner[M any, S engine.Spec, L any] struct {
	*managed[M, S, L]
	codec[M]
	config, plan, state *instance
	kept                private
}

func (r *managed[M, S, L]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	c := r.kind.codec(ctx, &resp.Diagnostics)
	p := planner[M, S, L]{
		managed: r, codec: c, kept: loadPrivate(ctx, req.Private, c.diags),
		config: c.split(ctx, req.Config.Raw), plan: c.split(ctx, req.Plan.Raw), state: c.split(ctx, req.State.Raw),
	}
	if c.diags.HasError() {
		return
	}
	if req.Plan.Raw.IsNull() {
		p.destroy(ctx)
		return
	}

	isNew := req.State.Raw.IsNull()
	if p.customise(ctx, isNew); c.diags.HasError() {
		return
	}
	if isNew {
		p.create(ctx)
	} else {
		resp.RequiresReplace = p.update(ctx)
	}
	resp.Plan.Raw = c.join(ctx, p.plan, req.Plan.Raw.Type())
}

func (p *planner[M, S, L]) customise(ctx context.Context, isNew bool) {
	if p.kind.Plan == nil {
		return
	}
	planning := Planning[M]{Config: p.decode(ctx, p.config.own), Plan: p.decode(ctx, p.plan.own)}
	planning.MayUse = p.plan.IfExists.IsUnknown() || p.plan.policy().IfExists == engine.IfExistsUse
	if !isNew {
		planning.State, planning.Imported = new(p.decode(ctx, p.state.own)), p.kept.Unapplied
		planning.Declared = p.kept.Declared
		planning.Managed = p.state.Managed.ValueBool()
		_, refreshed := p.session.refreshed.Load(p.refreshKey(p.state))
		planning.Final = func(model M) bool { return refreshed && p.empty(p.edited(p.encode(ctx, model))) }
	}
	if p.diags.HasError() {
		return
	}
	model, diags := p.kind.Plan(ctx, planning)
	if p.diags.Append(diags...); !diags.HasError() {
		p.plan.own = p.encode(ctx, model)
	}
}

func (p *planner[M, S, L]) create(ctx context.Context) {
	if p.plan.Paused.ValueBool() || p.kept.Guarded {
		p.diags.AddAttributeError(path.Root("paused"), "A paused resource cannot be created or replaced",
			"Pausing stops every write. "+wayUnpause+", and remove any "+engine.PauseKey+" mark from the object.")
		return
	}
	if p.plan.policyKnown() && p.plan.policy().IfExists != engine.IfExistsUse {
		p.promiseOwnership()
	}
	p.warnOfCreate(ctx)
}

func (p *planner[M, S, L]) promiseOwnership() {
	p.plan.Managed, p.plan.Owner, p.plan.Drift = types.BoolValue(true), types.StringUnknown(), lines(nil)
	if p.session.ready() {
		p.plan.Owner = types.StringValue(p.session.engine.Owners().Current)
	}
}

func (p *planner[M, S, L]) destroy(ctx context.Context) {
	if !p.refusePaused(ctx, "destroyed") {
		p.warnOfDestroy(ctx)
	}
}

// refusePaused reports an error if the object is paused and the plan would remove it.
func (p *planner[M, S, L]) refusePaused(ctx context.Context, fate string) bool {
	byMark := p.kept.PauseMark && p.state.Managed.ValueBool()
	// A pause no longer protects an object that is gone.
	if (!p.state.Paused.ValueBool() || p.kept.Absent) && !p.plan.Paused.ValueBool() && !byMark {
		return false
	}
	if words, ok := p.words(ctx); ok {
		p.session.fail(p.diags, words.paused(fate, byMark))
	}
	return true
}

// update plans a resource that is in state, and returns the attributes that force its replacement.
func (p *planner[M, S, L]) update(ctx context.Context) path.Paths {
	edited := p.edited(p.plan.own)
	if p.empty(edited) {
		p.plan = p.state
		p.warnOfDrift(ctx)
		return nil
	}
	if replacing := p.replacing(ctx, edited); len(replacing) > 0 {
		if !p.refusePaused(ctx, "replaced") {
			p.warnOfReplacement(ctx)
		}
		return replacing
	}
	if !p.diags.HasError() {
		p.planLifecycle()
		p.warnOfUpdate(ctx, len(edited) > 0)
	}
	return nil
}

func (p *planner[M, S, L]) empty(edited []string) bool {
	return len(edited) == 0 && !p.kept.Pending && p.plan.sameArguments(&p.state.lifecycle)
}

// edited lists the kind's own attributes that the plan changes. It leaves out those that are unknown
// only because the framework saw some other difference, which plan modifiers may since have removed.
func (p *planner[M, S, L]) edited(plan values) []string {
	var names []string
	for name, planned := range plan {
		if !planned.IsKnown() && p.config.own[name].IsNull() || planned.Equal(p.state.own[name]) {
			continue
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func (p *planner[M, S, L]) replacing(ctx context.Context, edited []string) path.Paths {
	var replacing path.Paths
	for _, name := range edited {
		addresses := slices.Contains(p.kind.Address, name)
		switch {
		case !addresses && !slices.Contains(p.kind.Immutable, name):
		case p.kept.Imported:
			// An unknown value is looked at again during apply, and a move that has not been refreshed has only its address.
			known := p.plan.own[name].IsFullyKnown() && (!p.state.Status.IsNull() || !p.state.own[name].IsNull())
			if words, ok := p.words(ctx); ok && known && (addresses || !p.stateOnly()) {
				notice := words.importMismatch(name)
				p.diags.AddAttributeError(path.Root(name), notice.Summary, notice.Detail)
			}
		case addresses || p.state.Managed.ValueBool():
			replacing = append(replacing, path.Root(name))
		}
	}
	return replacing
}

// stateOnly reports whether the update will write nothing, whatever differs.
func (p *planner[M, S, L]) stateOnly() bool {
	used := p.plan.policy().IfExists == engine.IfExistsUse && !p.state.Managed.ValueBool() && !p.kept.Absent
	return p.plan.Paused.ValueBool() || p.kept.PauseMark || used
}

func (p *planner[M, S, L]) planLifecycle() {
	plan, state := &p.plan.lifecycle, &p.state.lifecycle
	plan.ID, plan.Claim = state.ID, state.Claim
	plan.Managed, plan.Owner, plan.Drift = types.BoolUnknown(), types.StringUnknown(), types.ListUnknown(types.StringType)
	plan.Ready, plan.Status = types.BoolUnknown(), types.StringUnknown()
	// Without a refresh, managed may speak of an owner that the provider no longer has.
	stillOurs := p.session.ready() && state.Owner.ValueString() == p.session.engine.Owners().Current
	if !state.Managed.ValueBool() || !stillOurs || p.kept.Leaving {
		plan.Claim = types.StringUnknown()
	}
	if p.kept.Absent && p.kind.AssignsID && !plan.Paused.ValueBool() {
		plan.ID = types.StringUnknown()
	}
	switch {
	case !plan.policyKnown() || p.kept.Leaving && plan.policy().IfExists == engine.IfExistsUse:
	case p.stateOnly():
		plan.Managed, plan.Owner = state.Managed, state.Owner
	default:
		p.promiseOwnership()
	}
}

// words describes the object in state. It reports false, after an error, if that cannot be done.
func (p *planner[M, S, L]) words(ctx context.Context) (wording, bool) {
	spec := p.spec(ctx, p.codec, p.state.own)
	if !p.usable(p.diags) {
		return wording{}, false
	}
	return p.wording(spec), true
}
