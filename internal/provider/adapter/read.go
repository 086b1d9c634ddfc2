package adapter

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
)

func (r *managed[M, S, L]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	c := r.kind.codec(ctx, diags)
	state := c.split(ctx, req.State.Raw)
	kept := loadPrivate(ctx, req.Private, diags)
	setIdentity(ctx, resp.Identity, state.ID, diags)
	// Without settings, a resource that has been read before can stand as it is until apply.
	unread := state.Status.IsNull()
	if !r.session.ready() && !unread {
		return
	}
	request := engine.Request[S]{Spec: r.spec(ctx, c, state.own), Policy: state.policy(), Record: kept.record(&state.lifecycle)}
	timeout, invalid := state.Timeouts.Read(ctx, readTimeout)
	diags.Append(invalid...)
	if !r.usable(diags) {
		return
	}

	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := r.reconciler().Refresh(limited, request)
	switch {
	case errors.Is(err, engine.ErrSettingsUnknown) && !unread:
		return
	case err != nil:
		words := r.wording(request.Spec)
		if unread {
			words.name = request.Record.ID
		}
		r.session.fail(diags, words.failure(reading, err))
		return
	case result.Object == nil && kept.Moved && result.Record.Scope != "":
		// The ID does not say where the other provider had it, so this may be another project's "not found".
		words := r.wording(request.Spec)
		words.importID = request.Record.ID
		r.session.fail(diags, words.movedAway(result.Record.Scope))
		return
	case result.Object == nil && !request.Policy.Paused:
		resp.State.RemoveResource(ctx)
		return
	}

	if unread {
		state.ID = types.StringValue(result.Record.ID)
		setIdentity(ctx, resp.Identity, state.ID, diags)
	}
	r.session.refreshed.Store(r.refreshKey(state), true)
	r.absorb(ctx, c, state, &kept, result)
	resp.State.Raw = c.join(ctx, state, req.State.Raw.Type())
	kept.save(ctx, resp.Private, diags)
}

func (r *managed[M, S, L]) refreshKey(state *instance) [2]string {
	return [2]string{r.kind.Name, state.ID.ValueString()}
}

// absorb brings state up to date with an observation, so that the next plan shows what is left to do.
func (r *managed[M, S, L]) absorb(ctx context.Context, c codec[M], state *instance, kept *private, result engine.Result[L]) {
	decision := result.Decision
	if result.Object != nil {
		live := r.project(ctx, c, state.own, View[M, L]{Object: result.Object, Declared: result.Record.Declared, Imported: kept.Unapplied})
		if leftAlone(decision) && !kept.Unapplied {
			for name := range live {
				if c.output(name) {
					state.own[name] = live[name]
				}
			}
		} else {
			state.own = live
			if len(decision.Changes) > 0 && !c.diags.HasError() {
				// What the attributes now show needs no other reason to be planned.
				request := engine.Request[S]{Spec: r.spec(ctx, c, live), Policy: state.policy(), Record: result.Record}
				decision = r.reconciler().Decide(engine.IntentKeep, request, result.Object)
			}
		}
	}
	note(state, kept, result.Object.Observed(), decision, result.Record)
}

// note records an observation in the lifecycle attributes and in private state.
func note(state *instance, kept *private, object *engine.Observation, decision engine.Decision, record engine.Record) {
	state.report(object, decision, record)
	kept.setRecord(record)
	held := decision.Ownership == engine.Held
	// An adoption that was cut short still has to bring the configuration into state.
	kept.Pending = decision.Action != engine.ActionNothing || held && kept.Unapplied
	kept.Moved = false
	kept.Guarded = object != nil && state.Paused.ValueBool() || held && kept.PauseMark
	kept.Detaches = held && state.policy().OnDestroy == engine.OnDestroyDetach
}
