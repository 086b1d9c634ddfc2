package adapter

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
)

// An address that is unknown in the plan often turns out as it was, as when it comes from a data source that is read
// during apply. Terraform cannot take back a replacement then, nor make one of an update. So a [Resource.Relocatable]
// one plans an update, which replaces the object itself if the address does differ.

// planRelocation plans that update in place of a replacement, and reports false if a replacement is right.
func (p *planner[M, S, L]) planRelocation(ctx context.Context, replacing path.Paths) bool {
	if !p.kind.Relocatable || len(replacing) == 0 {
		return false
	}
	differs := slices.ContainsFunc(replacing, func(at path.Path) bool { return p.plan.own[at.String()].IsFullyKnown() })
	// A plan with no refresh before it may be the one during apply, which has to stay an update.
	if differs && p.refreshed() {
		return false
	}
	words, ok := p.words(ctx)
	if !ok {
		return true
	}
	if differs {
		p.replace(ctx)
		p.session.warn(p.diags, words.notice("will be replaced", "The update destroys %s, and creates it anew where %s now says.", words.name, replacing[0]))
	} else {
		p.declare(ctx, p.state.ID.ValueString(), keeps)
		p.session.warn(p.diags, words.notice("may be replaced", "Its %s is not known until apply. If that turns out as it was, %s stays. "+
			"If not, the update destroys it, and creates it anew there.", replacing[0], words.name))
		if p.plan.policy().IfExists == engine.IfExistsAdopt {
			p.session.warn(p.diags, blindAdoption(p.kind.typeName()))
		}
	}
	p.planLifecycle()
	p.plan.ID, p.plan.Claim, p.plan.Owner = types.StringUnknown(), types.StringUnknown(), types.StringUnknown()
	p.plan.Managed, p.plan.Drift = types.BoolUnknown(), types.ListUnknown(types.StringType)
	return true
}

// relocates reports whether an update is for another object than the one in state.
func (r *managed[M, S, L]) relocates(request engine.Request[S]) bool {
	return r.kind.Relocatable && r.key(request.Spec.ImportID()) != r.key(request.Record.ID)
}

// relocate leaves the old object in state until the new one has our marker, so that a failure plans a replacement.
func (r *managed[M, S, L]) relocate(ctx context.Context, request engine.Request[S], req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var deleted resource.DeleteResponse
	r.Delete(ctx, resource.DeleteRequest{State: req.State, Private: req.Private}, &deleted)
	diags.Append(deleted.Diagnostics...)
	c := r.kind.codec(ctx, diags)
	plan := c.split(ctx, req.Plan.Raw)
	timeout, invalid := plan.Timeouts.Create(ctx, r.kind.Timeout)
	if diags.Append(invalid...); diags.HasError() {
		return
	}

	request = engine.Request[S]{Spec: request.Spec, Policy: request.Policy, Record: engine.Record{NextClaim: mark.NewClaim()}}
	limited, cancel := r.beginApply(ctx, request.Spec, timeout)
	defer cancel()
	result, err := r.reconciler().Create(limited, request)
	words := r.wording(request.Spec).about(result.Object.Observed())
	var kept private
	var state *instance
	switch {
	case err == nil:
		state = r.applied(ctx, c, plan, &kept, result)
		r.warnOfResult(diags, words, result)
	case result.MayHold:
		state = r.unfinished(plan, &kept, request, result)
		r.session.fail(diags, words.failure(creating, err))
	default:
		r.session.fail(diags, words.failure(creating, err))
		return
	}
	resp.State.Raw = c.join(ctx, state, req.Plan.Raw.Type())
	setIdentity(ctx, resp.Identity, state.ID, diags)
	kept.save(ctx, resp.Private, diags)
}
