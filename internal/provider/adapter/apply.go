package adapter

import (
	"context"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
)

// beginApply limits a create, an update or a delete to what is left of its timeout.
func (r *managed[M, S, L]) beginApply(ctx context.Context, spec S, timeout time.Duration) (context.Context, context.CancelFunc) {
	r.session.applying.Store(true)
	return context.WithTimeout(ctx, timeout-r.session.lost.Take(r.key(spec.String())))
}

func (r *managed[M, S, L]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	c := r.kind.codec(ctx, diags)
	plan, state := c.split(ctx, req.Plan.Raw), c.split(ctx, req.State.Raw)
	kept := loadPrivate(ctx, req.Private, diags)
	request := r.updateRequest(ctx, c, c.split(ctx, req.Config.Raw), plan, state, &kept)
	timeout, invalid := plan.Timeouts.Update(ctx, r.kind.timeout(plan, state))
	diags.Append(invalid...)
	if !r.usable(diags) {
		return
	}

	limited, cancel := r.beginApply(ctx, request.Spec, timeout)
	defer cancel()
	request.Overwrites = r.shown(request.Spec)
	result, err := r.operations().Update(limited, request)
	kept.Ignored, kept.Copied = nil, false
	if err == nil {
		kept.Unapplied = false
		kept.forgetEdited()
		state = r.applied(ctx, c, plan, &kept, result)
	} else {
		r.failed(ctx, c, plan, state, &kept, result)
	}
	resp.State.Raw = c.join(ctx, state, req.Plan.Raw.Type())
	setIdentity(ctx, resp.Identity, state.ID, diags)
	kept.save(ctx, resp.Private, diags)

	words := r.wording(request.Spec).about(result.Object.Observed())
	if err != nil {
		r.session.fail(diags, words.failure(updating, err))
	} else {
		r.warnOfResult(diags, words, result)
	}
}

// warnOfResult says what a create or an update that succeeded has not done as one would expect.
func (r *managed[M, S, L]) warnOfResult(diags *diag.Diagnostics, words wording, result engine.Result[L]) {
	switch decision := result.Decision; {
	case decision.Reason == engine.ReasonPauseMark:
		r.session.warn(diags, words.leftAlone(true, driftOf(result.Object.Observed(), decision)))
	case decision.Reason == engine.ReasonOverridden:
		r.session.warn(diags, words.overridden(diff.Describe(decision.Changes)))
	case result.Took.Reason == engine.ReasonLeftover:
		r.session.warn(diags, words.resumed())
	}
	if result.Object != nil {
		r.session.warn(diags, result.Object.Warnings...)
	}
}

func (r *managed[M, S, L]) updateRequest(ctx context.Context, c codec[M], config, plan, state *instance, kept *private) engine.Request[S] {
	wanted, configured := maps.Clone(plan.own), kept.configured(state.own)
	for _, name := range kept.Unedited {
		wanted[name] = configured[name]
	}
	request := engine.Request[S]{Spec: r.configuredSpec(ctx, c, wanted, config), Policy: r.session.policy(&plan.lifecycle), Record: kept.record(&state.lifecycle)}
	request.Ignored, request.Copied = kept.Ignored, kept.Copied
	request.Applied = new(r.spec(ctx, c, configured))
	return request
}

// applied returns the state after a successful apply: the plan, with its unknown values filled in.
func (r *managed[M, S, L]) applied(ctx context.Context, c codec[M], plan *instance, kept *private, result engine.Result[L]) *instance {
	state := &instance{own: plan.own.known(), lifecycle: plan.lifecycle}
	var live values
	for name, planned := range plan.own {
		if result.Object == nil || planned.IsFullyKnown() {
			continue
		}
		if live == nil {
			live = r.project(ctx, c, plan.own, View[M, L]{Object: result.Object, Declared: result.Record.Declared})
		}
		state.own[name] = live[name]
	}
	state.ID = types.StringValue(result.Record.ID)
	note(state, kept, result.Object.Observed(), result.Decision, result.Record)
	state.keepPlanned(&plan.lifecycle)
	return state
}

// failed records in state what an update that failed has really done.
func (r *managed[M, S, L]) failed(ctx context.Context, c codec[M], plan, state *instance, kept *private, result engine.Result[L]) {
	if result.Object == nil || result.Decision.Ownership != engine.Held {
		kept.Declared, kept.Version = result.Record.Declared, result.Record.Seen.Version
		return
	}
	// The new lifecycle arguments stand, so that on_destroy can be changed on an object that is stuck.
	state.setPolicy(plan.policy())
	kept.forgetEdited()
	state.own, state.Timeouts = kept.configured(plan.own.known()), plan.Timeouts
	if plan.ID.IsUnknown() {
		state.ID = types.StringValue(result.Record.ID)
	}
	kept.Unapplied, kept.Configured = false, nil
	r.absorb(ctx, c, state, kept, result)
}

func (r *managed[M, S, L]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	c := r.kind.codec(ctx, diags)
	state := c.split(ctx, req.State.Raw)
	kept := loadPrivate(ctx, req.Private, diags)
	request := r.destroyRequest(ctx, c, state, &kept)
	request.Successor = takeSuccessor(ctx, resp.Private, diags)
	timeout, invalid := state.Timeouts.Delete(ctx, r.kind.timeout(state))
	diags.Append(invalid...)
	if !r.usable(diags) {
		return
	}

	limited, cancel := r.beginApply(ctx, request.Spec, timeout)
	defer cancel()
	result, err := r.operations().Destroy(limited, request)
	words := r.wording(request.Spec).about(result.Object.Observed())
	if err != nil {
		r.session.fail(diags, words.failure(destroying, err))
		return
	}
	if leftInPlace(request, result.Decision) {
		r.session.warn(diags, words.left(result.Decision))
	}
	if r.kind.Members != nil && result.Object != nil {
		r.session.warn(diags, result.Object.Warnings...)
	}
}

func (r *managed[M, S, L]) destroyRequest(ctx context.Context, c codec[M], state *instance, kept *private) engine.Request[S] {
	request := engine.Request[S]{
		Spec: r.spec(ctx, c, kept.configured(state.own)), Policy: r.session.policy(&state.lifecycle), Record: kept.record(&state.lifecycle),
	}
	if kept.Format == 0 && !c.diags.HasError() {
		request.Record.Declared = request.Spec.Declares()
	}
	request.Policy, request.Applied = kept.destroyPolicy(request.Policy), &request.Spec
	return request
}

// destroyPolicy never deletes on the strength of an import's defaults. They are all that state has after an
// adoption that was cut short, and the configuration may have asked to keep the object, or parts of it.
func (p *private) destroyPolicy(policy engine.Policy) engine.Policy {
	if p.Unapplied {
		policy.OnDestroy = engine.OnDestroyDetach
	}
	return policy
}
