package adapter

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
)

func (r *managed[M, S, L]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	c := r.kind.codec(ctx, diags)
	plan := c.split(ctx, req.Plan.Raw)
	request := engine.Request[S]{Spec: r.spec(ctx, c, plan.own), Policy: plan.policy()}
	timeout, invalid := plan.Timeouts.Create(ctx, r.kind.Timeout)
	diags.Append(invalid...)
	if !r.usable(diags) {
		return
	}

	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := r.reconciler().Create(limited, request)
	words := r.wording(request.Spec).about(result.Object.Observed())
	if err != nil {
		// An error with state would taint the object. Without state, the next create finds its marker.
		r.session.fail(diags, words.failure(creating, err))
		return
	}
	if result.Took.Reason == engine.ReasonLeftover {
		r.session.warn(diags, words.resumed())
	}
	var kept private
	state := r.applied(ctx, c, plan, &kept, result)
	resp.State.Raw = c.join(ctx, state, req.Plan.Raw.Type())
	setIdentity(ctx, resp.Identity, state.ID, diags)
	kept.save(ctx, resp.Private, diags)
}

func (r *managed[M, S, L]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	c := r.kind.codec(ctx, diags)
	plan, state := c.split(ctx, req.Plan.Raw), c.split(ctx, req.State.Raw)
	kept := loadPrivate(ctx, req.Private, diags)
	request := r.updateRequest(ctx, c, plan, state, &kept)
	timeout, invalid := plan.Timeouts.Update(ctx, r.kind.Timeout)
	diags.Append(invalid...)
	if !r.usable(diags) {
		return
	}

	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := r.reconciler().Update(limited, request)
	if err == nil {
		kept.Unapplied = false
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
	} else if result.Decision.Reason == engine.ReasonPauseMark {
		r.session.warn(diags, words.leftAlone(true, driftOf(result.Object.Observed(), result.Decision)))
	}
}

func (r *managed[M, S, L]) updateRequest(ctx context.Context, c codec[M], plan, state *instance, kept *private) engine.Request[S] {
	request := engine.Request[S]{Spec: r.spec(ctx, c, plan.own), Policy: plan.policy(), Record: kept.record(&state.lifecycle)}
	if !state.Managed.ValueBool() {
		request.Applied = new(r.spec(ctx, c, state.own))
	}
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
	state.own, state.Timeouts = plan.own.known(), plan.Timeouts
	if plan.ID.IsUnknown() {
		state.ID = types.StringValue(result.Record.ID)
	}
	kept.Unapplied = false
	r.absorb(ctx, c, state, kept, result)
}

func (r *managed[M, S, L]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	c := r.kind.codec(ctx, diags)
	state := c.split(ctx, req.State.Raw)
	kept := loadPrivate(ctx, req.Private, diags)
	request := r.destroyRequest(ctx, c, state, &kept)
	timeout, invalid := state.Timeouts.Delete(ctx, r.kind.Timeout)
	diags.Append(invalid...)
	if !r.usable(diags) {
		return
	}

	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := r.reconciler().Destroy(limited, request)
	words := r.wording(request.Spec)
	if err != nil {
		r.session.fail(diags, words.failure(destroying, err))
	} else if leftInPlace(result.Decision) {
		r.session.warn(diags, words.left(result.Decision))
	}
}

// destroyRequest never deletes on the strength of an import's defaults. They are all that state has after an
// adoption that was cut short, and the configuration may have asked to keep the object, or parts of it.
func (r *managed[M, S, L]) destroyRequest(ctx context.Context, c codec[M], state *instance, kept *private) engine.Request[S] {
	request := engine.Request[S]{Spec: r.spec(ctx, c, state.own), Policy: state.policy(), Record: kept.record(&state.lifecycle)}
	if kept.Unapplied {
		request.Policy.OnDestroy = engine.OnDestroyDetach
	}
	return request
}
