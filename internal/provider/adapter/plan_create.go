package adapter

import (
	"cmp"
	"context"
	"encoding/hex"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/ledger"
)

// planCreate looks at what a create would meet. replaced is the resource whose place it takes, if any.
func (p *planner[M, S, L]) planCreate(ctx context.Context, replaced *instance) {
	if p.diags.HasError() {
		return
	}
	policy := p.session.policy(&p.plan.lifecycle)
	if !p.findable() {
		if policy.IfExists == engine.IfExistsAdopt {
			p.session.warn(p.diags, blindAdoption(p.kind.typeName()))
		} else if replaced != nil && p.detachesAndFails() && p.session.ready() {
			p.session.warn(p.diags, p.wording(p.spec(ctx, p.codec, replaced.own)).detachedInTheWay())
		}
		return
	}
	request := engine.Request[S]{Spec: p.configuredSpec(ctx, p.codec, p.plan.own, p.config), Policy: policy, Preview: engine.Preview{Replaces: replaced != nil}}
	if p.diags.HasError() {
		return
	}
	overwrites := p.meet(ctx, request, replaced)
	if len(overwrites) > 0 && p.allKnown() {
		p.session.overwrites.Store(p.key(request.Spec.String()), overwrites)
		p.plan.Overwrites = lines(diff.Describe(overwrites))
	}
}

// meet reports what the create finds, and returns what it would overwrite or delete.
func (p *planner[M, S, L]) meet(ctx context.Context, request engine.Request[S], replaced *instance) []diff.Change {
	if p.kind.Members != nil {
		return p.meetMembers(ctx, request, replaced)
	}
	result, words, ok := p.previewCreate(ctx, request)
	if p.diags.HasError() {
		return nil
	}
	// Keys ignore letter case, and names may not.
	id, decision := cmp.Or(words.importID, hex.EncodeToString([]byte(words.name))), result.Decision
	action := ledger.Create
	switch takes := decision.Action == engine.ActionAdopt && len(decision.Overwrites()) == 0; {
	case request.Policy.IfExists == engine.IfExistsUse:
		action = ledger.Use
	case takes:
		action = ledger.Adopt
	}

	found := ok && result.Object != nil
	ours := found && decision.Ownership == engine.SameOwner
	mayBeTainted := ours && replaced == nil && action != ledger.Use
	switch {
	case found && p.reconciler().TakesOver(&result.Object.Observation):
		return nil
	case ours && action != ledger.Use && p.reconciler().HeldBySibling(&result.Object.Observation):
		// The create would be refused, and its overwrites now differ from its plan's, which Terraform would report first.
		p.session.fail(p.diags, words.refusalNotice(engine.IntentCreate, &engine.RefusedError{Decision: decision.With(engine.ActionRefuse, engine.ReasonDuplicate)}))
		return nil
	case p.holds(replaced, id), mayBeTainted && p.replacesTainted(ctx, id, action):
		if ours && p.detachesAndFails() {
			// The apply would end with nothing in state.
			p.session.fail(p.diags, words.detachedInTheWay())
		}
		return nil
	case p.declare(id, action, func() wording { return words }), !ok:
	case !found:
		return p.planObstacles(ctx, request.Spec, replaced)
	case !p.session.applying.Load():
		p.warnOfDecision(engine.IntentCreate, words, result)
	}
	return decision.Overwrites()
}

// previewCreate is preview, but a create that may overwrite needs its answer, and the same one in the plan that the
// apply repeats: Terraform stops the apply if the two plans differ.
func (p *planner[M, S, L]) previewCreate(ctx context.Context, request engine.Request[S]) (result engine.Result[L], words wording, ok bool) {
	if result, words, ok = p.preview(ctx, engine.IntentCreate, request); ok {
		return result, words, true
	}
	words = p.wording(request.Spec)
	if !mayOverwrite(request.Policy) || p.diags.HasError() {
		return result, words, false
	}
	ctx, cancel := context.WithTimeout(ctx, p.previewTime(ctx, engine.IntentCreate))
	defer cancel()
	result, err := p.reconciler().Look(ctx, engine.IntentCreate, request)
	return result, words.about(result.Object.Observed()), err == nil
}

// holds reports whether the resource that is replaced, if there is one, holds an object.
func (p *planner[M, S, L]) holds(replaced *instance, id string) bool {
	if replaced == nil || p.key(replaced.ID.ValueString()) != p.key(id) {
		return false
	}
	return replaced.Managed.ValueBool() || p.kept.Restorable
}

func (p *planner[M, S, L]) detachesAndFails() bool {
	return p.plan.policy().IfExists == engine.IfExistsFail && p.expectDestroy().Action == engine.ActionRelease
}

// replacesTainted reports whether a create may be the replacement of the resource that holds an object. Terraform
// refreshes a tainted resource, and then plans only a create for it. If the holder is another resource, that one's
// plan is still to come and meets this one's in the ledger, so the verdict is the same in either order.
func (p *planner[M, S, L]) replacesTainted(ctx context.Context, id string, action ledger.Action) bool {
	old := p.session.unplanned.Take(p.key(id))
	if old == nil {
		return false
	}
	p.state, p.kept = old.state, old.kept
	if action == ledger.Create && p.expectDestroy().Action == engine.ActionDelete {
		action = ledger.Recreate
	}
	p.declareReplaced(ctx)
	if !p.declareOwn(ctx, action) {
		p.checkDestroy(ctx, "replaced")
	}
	return true
}
