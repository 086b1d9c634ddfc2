package adapter

import (
	"context"
	"errors"
	"slices"
	"time"

	"terraform-provider-reconcile/internal/engine"
)

// previewTimeout bounds a look that the plan can do without.
const previewTimeout = time.Minute

// preview asks the engine what an apply would do, and passes on the driver's advice. It reports false
// if there is no answer.
func (p *planner[M, S, L]) preview(ctx context.Context, intent engine.Intent, request engine.Request[S]) (engine.Result[L], wording, bool) {
	if p.diags.HasError() {
		return engine.Result[L]{}, wording{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	result, advice, err := p.reconciler().Preview(ctx, intent, request)
	words := p.wording(request.Spec).about(result.Object.Observed())
	p.session.warn(p.diags, advice...)
	if refusal, ok := engine.IsRefusal(err); ok {
		p.session.warn(p.diags, words.refusal(intent, refusal).ahead())
	} else if err != nil && !errors.Is(err, engine.ErrSettingsUnknown) {
		p.session.warn(p.diags, words.unchecked(err))
	}
	return result, words, err == nil
}

// findable reports whether enough is known to look for the planned object.
func (p *planner[M, S, L]) findable() bool {
	for name, value := range p.plan.own {
		attribute := p.kind.Attributes[name]
		names := slices.Contains(p.kind.Address, name) || len(p.kind.Address) == 0 && attribute != nil && attribute.IsRequired()
		if names && !value.IsFullyKnown() {
			return false
		}
	}
	return p.session.ready() && p.plan.policyKnown()
}

// settled reports whether every argument is known, so that a list of differences would be true.
func (p *planner[M, S, L]) settled() bool {
	for _, value := range p.config.own {
		if !value.IsFullyKnown() {
			return false
		}
	}
	return true
}

func (p *planner[M, S, L]) warnOfCreate(ctx context.Context) {
	if !p.findable() {
		if p.plan.policy().IfExists == engine.IfExistsAdopt {
			p.session.warn(p.diags, blindAdoption(p.kind.typeName()))
		}
		return
	}
	request := engine.Request[S]{Spec: p.spec(ctx, p.codec, p.plan.own), Policy: p.plan.policy()}
	result, words, ok := p.preview(ctx, engine.IntentCreate, request)
	if !ok || result.Object == nil {
		return
	}
	// A replacement meets the object that it replaces.
	if result.Decision.Ownership == engine.SameOwner && slices.Equal(result.Record.Seen.Marks, p.kept.Marks) {
		if p.detachesAndFails() {
			// Terraform drops the warnings of a replacement's create, and this one would end with nothing in state.
			p.session.fail(p.diags, words.detachedInTheWay())
		}
		return
	}
	p.warnOfDecision(engine.IntentCreate, words, result)
}

func (p *planner[M, S, L]) detachesAndFails() bool {
	return p.kept.Detaches && p.plan.policy().IfExists == engine.IfExistsFail
}

// warnOfReplacement covers the old object, and the driver's advice on the new one: Terraform plans that
// apart, and drops the warnings.
func (p *planner[M, S, L]) warnOfReplacement(ctx context.Context) {
	p.warnOfDestroy(ctx)
	if p.findable() && p.advised() {
		p.preview(ctx, engine.IntentCreate, engine.Request[S]{Spec: p.spec(ctx, p.codec, p.plan.own), Policy: p.plan.policy()})
	}
	if p.detachesAndFails() && p.session.ready() && !p.findable() {
		if words, ok := p.words(ctx); ok {
			p.session.warn(p.diags, words.detachedInTheWay())
		}
	}
}

func (p *planner[M, S, L]) warnOfUpdate(ctx context.Context, edited bool) {
	if !p.findable() {
		return
	}
	result, words, ok := p.preview(ctx, engine.IntentKeep, p.updateRequest(ctx, p.codec, p.plan, p.state, &p.kept))
	if !ok {
		return
	}
	decision := result.Decision
	switch {
	case decision.Action == engine.ActionNothing && decision.Reason != "":
		if edited {
			p.session.warn(p.diags, words.stateOnly(decision))
		}
		if drift := driftOf(result.Object.Observed(), decision); p.settled() && (len(drift) > 0 || p.kept.PauseMark) {
			p.session.warn(p.diags, words.leftAlone(p.kept.PauseMark, drift))
		}
	case decision.Action == engine.ActionUpdate && decision.Reason == "":
		// The attributes show the whole of an ordinary update.
		if p.settled() && (p.state.Paused.ValueBool() || p.kept.Pending) {
			p.session.warn(p.diags, words.writes(decision, result.Object.Status))
		}
	case decision.Action == engine.ActionCreate:
		p.session.warn(p.diags, words.recreate("has been deleted"))
	default:
		p.warnOfDecision(engine.IntentKeep, words, result)
	}
}

func (p *planner[M, S, L]) warnOfDecision(intent engine.Intent, words wording, result engine.Result[L]) {
	decision := result.Decision
	if !p.settled() && decision.Ownership < engine.Foreign && decision.Reason != engine.ReasonExists {
		if intent == engine.IntentCreate && decision.Action == engine.ActionAdopt && decision.Reason == "" {
			p.session.warn(p.diags, blindAdoption(p.kind.typeName()))
		}
		return
	}
	switch {
	case decision.Action == engine.ActionRefuse:
		refusal := words.refusal(intent, &engine.RefusedError{Decision: decision})
		if intent == engine.IntentCreate && decision.Ownership == engine.SameOwner {
			p.session.warn(p.diags, refusal.unlessDestroyed())
		} else {
			p.session.warn(p.diags, refusal.ahead())
		}
	case decision.Notice != nil:
		p.session.warn(p.diags, *decision.Notice)
	case decision.Action == engine.ActionAdopt || decision.Action == engine.ActionUpdate:
		p.session.warn(p.diags, words.writes(decision, result.Object.Status))
	case decision.Reason == engine.ReasonTerminating:
		p.session.warn(p.diags, words.recreate("is being deleted"))
	case decision.Reason == engine.ReasonUsed:
		if len(decision.Changes) > 0 {
			p.session.warn(p.diags, words.leftAlone(false, describe(decision.Changes)))
		}
	}
}

func (p *planner[M, S, L]) warnOfDestroy(ctx context.Context) {
	if !p.session.ready() {
		return
	}
	if !p.advised() && p.state.Managed.ValueBool() && !p.kept.Unapplied {
		return
	}
	switch result, words, ok := p.preview(ctx, engine.IntentDestroy, p.destroyRequest(ctx, p.codec, p.state, &p.kept)); {
	case ok && leftInPlace(result.Decision):
		p.session.warn(p.diags, words.left(result.Decision))
	case ok && result.Decision.Action == engine.ActionRelease && p.kept.Unapplied:
		p.session.warn(p.diags, words.halfAdopted())
	}
}

func (p *planner[M, S, L]) advised() bool {
	_, advises := p.kind.Driver().Driver.(engine.Advisor[S, L])
	return advises
}

// warnOfDrift speaks for a plan that is empty only because the object is paused or used.
func (p *planner[M, S, L]) warnOfDrift(ctx context.Context) {
	var drift []string
	if !p.state.Drift.IsNull() {
		p.diags.Append(p.state.Drift.ElementsAs(ctx, &drift, false)...)
	}
	if !p.session.ready() || len(drift) == 0 && !p.kept.PauseMark {
		return
	}
	if words, ok := p.words(ctx); ok {
		p.session.warn(p.diags, words.leftAlone(p.kept.PauseMark, drift))
	}
}
