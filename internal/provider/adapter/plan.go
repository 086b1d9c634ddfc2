package adapter

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/ledger"
	"terraform-provider-reconcile/internal/mark"
)

// planner works out one resource's plan. Its values follow from configuration and state alone, so that Terraform gets
// the same plan when it asks again during apply. Warnings and errors also look at the backend and at the session.
type planner[M any, S engine.Spec, L any] struct {
	*managed[M, S, L]
	codec[M]
	config, plan, state *instance
	kept                private
	// inState says that Terraform has passed the resource's state, and configured is that as the last apply left it.
	inState    bool
	configured values
	// written is the configuration before ignore_changes, if it is known.
	written values
	// successor is set if the plan replaces the resource, or may.
	successor engine.Successor
}

// prior is a resource that has been planned from its state. If it is to be replaced, Terraform asks again as if for a
// new resource, with only the private state to tell by, and drops the warnings. Only then does -replace show.
type prior struct {
	state *instance
	kept  private
	// keeps says that the first plan kept the object, and replaces that it was a replacement already.
	keeps, replaces bool
	// members is what it has declared of a collection's members.
	members map[string]ledger.Action
	// overwrites is what the first plan has found for the replacement's create.
	overwrites types.List
}

func (r *managed[M, S, L]) planner(ctx context.Context, c codec[M], store privateStore, config, plan, state tftypes.Value) *planner[M, S, L] {
	p := &planner[M, S, L]{
		managed: r, codec: c, kept: loadPrivate(ctx, store, c.diags), inState: !state.IsNull(),
		config: c.split(ctx, config), plan: c.split(ctx, plan), state: c.split(ctx, state),
	}
	p.configured = p.kept.configured(p.state.own)
	if p.state.Managed.ValueBool() && r.session.ready() {
		r.session.unplanned.Take(r.key(p.state.ID.ValueString()))
	}
	return p
}

func (r *managed[M, S, L]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	c := r.kind.codec(ctx, &resp.Diagnostics)
	p := r.planner(ctx, c, req.Private, req.Config.Raw, req.Plan.Raw, req.State.Raw)
	if c.diags.HasError() {
		return
	}
	if req.Plan.Raw.IsNull() {
		p.destroy(ctx, "destroyed")
		c.diags.Append(r.session.lateWarnings()...)
		return
	}
	old := r.session.planned.Take(p.kept.NextClaim)
	if p.inState || old == nil {
		p.written = r.session.written.take(r.writtenKey(p.config.own), p.config.own)
	}
	if p.customise(ctx); c.diags.HasError() {
		return
	}

	switch {
	case p.inState:
		resp.RequiresReplace = p.update(ctx, p.edited(p.plan.own))
		if p.plan != p.state && len(resp.RequiresReplace) == 0 {
			p.kept.save(ctx, resp.Private, c.diags)
		}
		c.diags.Append(r.session.lateWarnings()...)
	case old == nil:
		// A tainted resource with a new address looks like any other create.
		p.successor = engine.Unrelated
		p.create()
		p.planCreate(ctx, nil)
		c.diags.Append(r.session.lateWarnings()...)
	default:
		if p.create(); old.replaces {
			p.plan.Overwrites = old.overwrites
		} else {
			p.forcedReplacement(ctx, old)
		}
	}
	saveSuccessor(ctx, resp.Private, p.successor, c.diags)
	resp.Plan.Raw = c.join(ctx, p.plan, req.Plan.Raw.Type())
}

func (p *planner[M, S, L]) customise(ctx context.Context) {
	if p.kind.Plan == nil {
		return
	}
	planning := Planning[M]{Config: p.decode(ctx, p.config.own), Plan: p.decode(ctx, p.plan.own)}
	planning.Policy, planning.PolicyKnown, planning.Engine = p.session.policy(&p.plan.lifecycle), p.plan.policyKnown(), p.session.engine
	planning.MayUse = p.plan.IfExists.IsUnknown() || p.plan.policy().IfExists == engine.IfExistsUse
	if p.inState {
		planning.State, planning.Imported = new(p.decode(ctx, p.state.own)), p.kept.Unapplied
		if planning.Imported && p.written != nil {
			planning.Written = new(p.decode(ctx, p.written))
		}
		planning.Declared = p.kept.Declared
		if p.kept.Members != nil {
			planning.Extra = p.kept.Members.Extra
		}
		planning.Managed = p.state.Managed.ValueBool()
		planning.Final = func(model M) bool { return p.refreshed() && p.empty(p.edited(p.encode(ctx, model))) }
	}
	if p.diags.HasError() {
		return
	}
	model, diags := p.kind.Plan(ctx, planning)
	if p.diags.Append(diags...); !diags.HasError() {
		p.plan.own = p.encode(ctx, model)
		p.modifyBulk(ctx)
	}
}

func (p *planner[M, S, L]) create() {
	if p.plan.Overwrites = types.ListNull(types.StringType); p.plan.Paused.ValueBool() {
		p.refusePausedCreate()
	} else if p.plan.policyKnown() && p.plan.policy().IfExists != engine.IfExistsUse {
		p.promiseOwnership()
	}
}

func (p *planner[M, S, L]) refusePausedCreate() {
	p.diags.AddAttributeError(path.Root("paused"), "A paused resource cannot be created or replaced",
		"Pausing stops every write. "+wayUnpause+", and remove any "+mark.PauseKey+" mark from the object.")
}

func (p *planner[M, S, L]) promiseOwnership() {
	p.plan.Managed, p.plan.Owner = types.BoolValue(true), types.StringUnknown()
	if p.session.ready() {
		p.plan.Owner = types.StringValue(p.session.engine.Owners().Current)
	}
}

// expect asks the engine what it would do with the object as the last refresh saw it.
func (p *planner[M, S, L]) expect(intent engine.Intent, policy engine.Policy) engine.Decision {
	record, owners := p.kept.record(&p.state.lifecycle), engine.Owners{Current: p.state.Owner.ValueString()}
	if p.session.ready() {
		owners = p.session.engine.Owners()
	}
	return engine.Decide(engine.Situation{
		Intent: intent, Policy: policy, Owners: owners, Record: record, Object: record.Observation(), AsApplied: p.kept.Restorable,
	})
}

func (p *planner[M, S, L]) expectDestroy() engine.Decision {
	return p.expect(engine.IntentDestroy, p.kept.destroyPolicy(p.state.policy()))
}

// destroy plans the end of the resource in state, which is to be "destroyed" or "replaced".
func (p *planner[M, S, L]) destroy(ctx context.Context, action string) {
	switch decision := p.expectDestroy(); {
	case decision.Action == engine.ActionDelete:
		p.declareOwn(ctx, ledger.Delete)
	case decision.Action == engine.ActionRelease:
		p.declareOwn(ctx, ledger.Detach)
	case decision.Ownership == engine.Held && !decision.Paused():
		p.declareOwn(ctx, ledger.Leave)
	}
	p.checkDestroy(ctx, action)
}

func (p *planner[M, S, L]) checkDestroy(ctx context.Context, action string) {
	decision := p.expectDestroy()
	if !decision.Paused() && !p.plan.Paused.ValueBool() {
		p.warnOfDestroy(ctx, decision)
	} else if words, ok := p.words(ctx); ok {
		p.session.fail(p.diags, words.paused(action, decision.Reason == engine.ReasonPauseMark))
	}
}

func (p *planner[M, S, L]) replace(ctx context.Context) {
	p.declareReplaced(ctx)
	p.destroy(ctx, "replaced")
	p.planCreate(ctx, p.state)
}

func (p *planner[M, S, L]) declareReplaced(ctx context.Context) {
	p.declareOwn(ctx, ledger.Replace)
	p.successor = engine.SameAddress
	for _, name := range p.kind.Address {
		if p.plan.own[name].IsFullyKnown() && !p.plan.own[name].Equal(p.state.own[name]) {
			p.successor = engine.OtherAddress
		}
	}
}

// forcedReplacement covers -replace and replace_triggered_by, of which the first plan knew nothing.
func (p *planner[M, S, L]) forcedReplacement(ctx context.Context, old *prior) {
	if p.state = old.state; p.expect(engine.IntentDestroy, p.state.policy()).Paused() {
		p.refusePausedCreate()
	}
	if p.diags.HasError() || !p.session.ready() {
		return
	}
	if old.keeps {
		p.session.ledger().Withdraw(p.key(p.state.ID.ValueString()), ledger.Keep)
	}
	p.withdrawMembers(old.members)
	p.replace(ctx)
	p.session.warnLater(*p.diags)
}

// update plans a resource that is in state, and returns the attributes that force its replacement.
func (p *planner[M, S, L]) update(ctx context.Context, edited []string) path.Paths {
	replacing := p.replacing(ctx, edited)
	if len(replacing) == 0 {
		p.declareBases(ctx)
	}
	p.plan.Overwrites = p.state.Overwrites
	next := p.expect(engine.IntentKeep, p.plan.policy())
	first := &prior{state: p.state, replaces: len(replacing) > 0}
	first.keeps = !first.replaces && (next.Ownership == engine.Held || next.Action != engine.ActionNothing && p.plan.policyKnown())
	if p.kept.NextClaim != "" {
		p.session.planned.Store(p.kept.NextClaim, first)
	}
	if first.keeps {
		p.declareOwn(ctx, ledger.Keep)
	} else if !first.replaces {
		p.declareOwn(ctx, ledger.Use)
	}
	if !first.replaces {
		first.members = p.memberActions(false)
		p.declareMembers(first.members)
	}
	switch {
	case p.diags.HasError():
	case first.replaces:
		p.plan.Overwrites = types.ListNull(types.StringType)
		p.replace(ctx)
		first.overwrites = p.plan.Overwrites
	case p.empty(edited):
		p.warnOfDrift(ctx, next)
		p.plan = p.state
	default:
		p.noteIgnored(ctx, edited)
		p.planLifecycle(ctx, edited)
		p.warnOfUpdate(ctx, len(edited) > 0)
		p.planMembers(ctx, edited)
		p.keepUnedited()
	}
	return replacing
}

// refreshed reports whether this command has read the resource, which an apply never does.
func (p *planner[M, S, L]) refreshed() bool {
	return p.session.ready() && p.session.ledger().Has(p.key(p.state.ID.ValueString()), ledger.Refresh)
}

func (p *planner[M, S, L]) empty(edited []string) bool {
	return len(edited) == 0 && !p.kept.Pending && p.plan.sameArguments(&p.state.lifecycle)
}

// edited lists the resource's own attributes that the plan changes. It leaves out those that are unknown
// only because the framework saw some other difference, which plan modifiers may since have removed.
func (p *planner[M, S, L]) edited(plan values) []string {
	var names []string
	// Otherwise this may be the plan that an apply repeats, which must not take back a configured value.
	keepsDrift := len(p.kept.Configured) > 0 && (p.staysPaused() || p.refreshed())
	for name, planned := range plan {
		same := planned.Equal(p.state.own[name])
		if _, leftAlone := p.kept.Configured[name]; leftAlone && !p.ignores(name) {
			// State shows the object's value, and an edit is a change from the configured one.
			same = planned.Equal(p.configured[name]) && keepsDrift
		}
		if same || keepsDrift && p.derived(name) || !planned.IsKnown() && p.config.own[name].IsNull() {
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
		case slices.Contains(p.kind.Renames, name) && p.state.Claim.ValueString() != "" && !p.stateOnly():
		case addresses || p.state.Managed.ValueBool():
			replacing = append(replacing, path.Root(name))
		}
	}
	onlyParent := p.kind.Parent != nil && len(replacing) == 1 && replacing.Contains(path.Root(p.kind.Parent.Attribute))
	if onlyParent && !p.parentReplaces(ctx) {
		return nil
	}
	return replacing
}

// stateOnly reports whether the update will write nothing, whatever differs.
func (p *planner[M, S, L]) stateOnly() bool {
	decision := p.expect(engine.IntentKeep, p.plan.policy())
	return decision.Paused() || decision.Reason == engine.ReasonUsed
}

func (p *planner[M, S, L]) planLifecycle(ctx context.Context, edited []string) {
	plan, state := &p.plan.lifecycle, &p.state.lifecycle
	plan.ID, plan.Claim = state.ID, state.Claim
	plan.Managed, plan.Owner, plan.Drift = types.BoolUnknown(), types.StringUnknown(), types.ListUnknown(types.StringType)
	plan.Ready, plan.Status = types.BoolUnknown(), types.StringUnknown()
	// Without a refresh, managed may speak of an owner that the provider no longer has.
	stillOurs := p.session.ready() && state.Owner.ValueString() == p.session.engine.Owners().Current
	if !state.Managed.ValueBool() || !stillOurs || p.kept.Leaving {
		plan.Claim = types.StringUnknown()
	}
	if (p.kept.Absent || state.ID.ValueString() == "") && p.kind.AssignsID && !plan.Paused.ValueBool() {
		plan.ID = types.StringUnknown()
	}
	renameCutShort := len(p.kind.Renames) > 0 && p.kept.Pending && p.spec(ctx, p.codec, p.state.own).ImportID() != state.ID.ValueString()
	if renameCutShort || slices.ContainsFunc(p.kind.Renames, func(name string) bool { return !p.plan.own[name].Equal(p.state.own[name]) }) {
		plan.ID = types.StringUnknown()
	}
	switch {
	case !plan.policyKnown() || p.kept.Leaving && plan.policy().IfExists == engine.IfExistsUse:
	case p.stateOnly():
		plan.Managed, plan.Owner = state.Managed, state.Owner
	default:
		if p.promiseOwnership(); !p.kept.Lasting {
			plan.Drift = lines(nil)
		}
		p.keepReports(edited)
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
