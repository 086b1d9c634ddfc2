package adapter

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/ledger"
)

// outcome is what a refresh does to state.
type outcome int

const (
	asItWas outcome = iota
	refreshed
	gone
)

func (r *managed[M, S, L]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	c := r.kind.codec(ctx, diags)
	state, kept := c.split(ctx, req.State.Raw), loadPrivate(ctx, req.Private, diags)
	switch r.refresh(ctx, c, state, &kept) {
	case gone:
		resp.State.RemoveResource(ctx)
	case refreshed:
		resp.State.Raw = c.join(ctx, state, req.State.Raw.Type())
		kept.save(ctx, resp.Private, diags)
	case asItWas:
	}
	setIdentity(ctx, resp.Identity, state.ID, diags)
}

func (r *managed[M, S, L]) refresh(ctx context.Context, c codec[M], state *instance, kept *private) outcome {
	diags := c.diags
	// Without settings, a resource that has been read before can stand as it is until apply.
	unread := state.Status.IsNull()
	if !r.session.ready() && !unread {
		return asItWas
	}
	kept.upgradeConfigured(ctx, r.kind.Upgrades)
	state.own, kept.Configured = kept.configured(state.own), nil
	request := engine.Request[S]{Spec: r.spec(ctx, c, state.own), Policy: r.session.policy(&state.lifecycle), Record: kept.record(&state.lifecycle)}
	if kept.Format == 0 && !diags.HasError() {
		request.Record.Declared = request.Spec.Declares()
	}
	timeout, invalid := state.Timeouts.Read(ctx, readTimeout)
	diags.Append(invalid...)
	if !r.usable(diags) {
		return asItWas
	}

	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := r.operations().Refresh(limited, request)
	_, ambiguous := engine.IsRefusal(err)
	switch {
	case errors.Is(err, engine.ErrSettingsUnknown) && !unread:
		return asItWas
	case kept.Creating && (ambiguous || err == nil && result.Object != nil && !r.marked(result.Object.Observed(), request.Record)):
		// The create never got its marker on.
		return gone
	case err != nil:
		words := r.wording(request.Spec)
		if unread {
			words.name = request.Record.ID
		}
		r.session.fail(diags, words.failure(reading, err))
		return asItWas
	case result.Object == nil && kept.Moved && result.Record.Scope != "":
		// The ID does not say where the other provider had it, so this may be another project's "not found".
		words := r.wording(request.Spec)
		words.importID = request.Record.ID
		r.session.fail(diags, words.movedAway(result.Record.Scope))
		return asItWas
	case result.Object == nil && !request.Policy.Paused:
		return gone
	}

	if unread || state.ID.ValueString() == "" {
		state.ID = types.StringValue(result.Record.ID)
	}
	r.session.ledger().Declare(r.key(state.ID.ValueString()), ledger.Refresh)
	if result.Object != nil {
		r.session.warn(diags, result.Object.Warnings...)
	}
	r.absorb(ctx, c, state, kept, result)
	if state.Managed.ValueBool() {
		r.session.unplanned.Store(r.key(state.ID.ValueString()), &prior{state: state, kept: *kept})
	}
	return refreshed
}

func (r *managed[M, S, L]) marked(object *engine.Observation, record engine.Record) bool {
	claim := r.session.engine.Owners().MarkerOn(object, record.Claim, record.NextClaim).Claim
	return claim != "" && (claim == record.Claim || claim == record.NextClaim)
}

// absorb brings state up to date with an observation, so that the next plan shows what is left to do.
func (r *managed[M, S, L]) absorb(ctx context.Context, c codec[M], state *instance, kept *private, result engine.Result[L]) {
	decision := result.Decision
	if result.Object != nil {
		view := View[M, L]{Object: result.Object, Declared: result.Record.Declared, Imported: kept.Unapplied, LeftAlone: decision.LeavesAlone()}
		live := r.project(ctx, c, state.own, view)
		if view.LeftAlone && !view.Imported {
			state.own = c.followObject(state.own, live, decision, kept)
		} else {
			state.own = live
			if len(decision.Changes) > 0 && r.kind.Members == nil && !c.diags.HasError() {
				// What the attributes now show needs no other reason to be planned.
				request := engine.Request[S]{Spec: r.spec(ctx, c, live), Policy: r.session.policy(&state.lifecycle), Record: result.Record}
				decision = r.reconciler().Decide(engine.IntentKeep, request, result.Object)
			}
		}
	}
	note(state, kept, result.Object.Observed(), decision, result.Record)
}

// note records an observation in the lifecycle attributes and in private state.
func note(state *instance, kept *private, object *engine.Observation, decision engine.Decision, record engine.Record) {
	state.report(object, decision, record)
	record.Seen.Saw(decision.Changes)
	kept.setRecord(record)
	held := decision.Ownership == engine.Held
	// An adoption that was cut short still has to bring the configuration into state.
	kept.Pending = decision.Action != engine.ActionNothing || held && kept.Unapplied || record.Creating && !decision.Paused()
	kept.Moved, kept.Restorable = false, decision.Reason == engine.ReasonRestore
	kept.Lasting = decision.Reason == engine.ReasonOverridden || object != nil && len(object.Drift) > 0
	if len(decision.Changes) == 0 {
		kept.Overridden = nil
	}
}
