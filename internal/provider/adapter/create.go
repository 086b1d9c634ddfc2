package adapter

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
)

func (r *managed[M, S, L]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	c := r.kind.codec(ctx, diags)
	plan := c.split(ctx, req.Plan.Raw)
	request := engine.Request[S]{
		Spec: r.configuredSpec(ctx, c, plan.own, c.split(ctx, req.Config.Raw)), Policy: r.session.policy(&plan.lifecycle),
		Record: engine.Record{NextClaim: mark.NewClaim()},
	}
	if r.kind.Members != nil {
		request.Record.NextClaim = r.kind.Members.ClaimPrefix + request.Record.NextClaim
	}
	timeout, invalid := plan.Timeouts.Create(ctx, r.kind.timeout(plan))
	diags.Append(invalid...)
	if !r.usable(diags) {
		return
	}

	limited, cancel := r.beginApply(ctx, request.Spec, timeout)
	defer cancel()
	result, err := r.create(limited, request)
	words := r.wording(request.Spec).about(result.Object.Observed())
	var kept private
	var state *instance
	switch {
	case err == nil:
		state = r.applied(ctx, c, plan, &kept, result)
		r.warnOfResult(diags, words, result)
	case !result.MayHold:
		r.session.fail(diags, words.failure(creating, err))
		return
	case errors.Is(err, context.Canceled):
		// An error would taint the object. Terraform is stopping, so nothing that depends on it will run.
		state = r.unfinished(plan, &kept, request, result)
		r.session.warn(diags, adding(words.failure(creating, err), "It is in state. The next apply resumes it, and a destroy removes it."))
	default:
		state = r.unfinished(plan, &kept, request, result)
		r.session.fail(diags, adding(words.failure(creating, err), taint(state, &kept, result.Took)))
	}
	resp.State.Raw = c.join(ctx, state, req.Plan.Raw.Type())
	setIdentity(ctx, resp.Identity, state.ID, diags)
	kept.save(ctx, resp.Private, diags)
}

// create holds the engine to what the plan has shown.
func (r *managed[M, S, L]) create(ctx context.Context, request engine.Request[S]) (engine.Result[L], error) {
	request.Overwrites = r.shown(request.Spec)
	if err := r.deleteLeftovers(ctx, request.Spec, request.Overwrites.Changes); err != nil {
		return engine.Result[L]{}, err
	}
	return r.operations().Create(ctx, request)
}

func (r *managed[M, S, L]) shown(spec S) *engine.Overwrites {
	return &engine.Overwrites{Changes: r.session.overwrites.Take(r.key(spec.String()))}
}

// unfinished returns the state of a create that has not got to its end. The next refresh finds out how far it got.
func (r *managed[M, S, L]) unfinished(plan *instance, kept *private, request engine.Request[S], result engine.Result[L]) *instance {
	state := &instance{own: plan.own.known(), lifecycle: plan.lifecycle}
	state.ID = types.StringValue(request.Spec.ImportID())
	if result.MayHold && result.Object != nil {
		state.ID = types.StringValue(result.Object.ID)
	}
	state.Managed, state.Owner = types.BoolValue(true), types.StringValue(r.session.engine.Owners().Current)
	state.Claim, state.Ready, state.Drift = types.StringNull(), types.BoolValue(false), lines(nil)
	state.Status = types.StringValue("its create has not finished")
	*kept = private{
		NextClaim: request.Record.NextClaim, Scope: result.Record.Scope, Declared: request.Spec.Declares(),
		Creating: true, Pending: true, Leaving: true,
	}
	return state
}

// taint prepares state for the replacement that Terraform makes of a create that failed, and says what will happen.
// Only an object that never was in service, and that on_destroy lets go, is deleted by that.
func taint(state *instance, kept *private, took engine.Step) string {
	const inState = "It may exist, so it is in state as tainted. "
	const untaint = " To go on with it as an update instead, run `terraform untaint` first."
	// Terraform may keep no private state for a tainted resource.
	state.Claim = types.StringValue(kept.NextClaim)
	policy, fate := state.policy(), "takes the object up again. A destroy leaves it, with its marker"
	switch before := took.Before; {
	case took.Action == engine.ActionAdopt && took.Reason != engine.ReasonLeftover:
		policy.OnDestroy, fate = engine.OnDestroyDetach, "adopts the object again. A destroy leaves it, without its marker"
	case policy.OnDestroy != engine.OnDestroyDelete,
		took.Action == engine.ActionAdopt && (policy.IfExists == engine.IfExistsAdopt || before.Phase == engine.Ready && !before.Incomplete):
		policy.OnDestroy = engine.OnDestroyKeep
	default:
		return inState + "The next apply replaces it, and a destroy removes it." + untaint
	}
	state.setPolicy(policy)
	return inState + "The next apply shows a replacement, which deletes nothing that is in service, and " + fate + "." + untaint
}
