package adapter

import (
	"context"
	"errors"
	"time"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
)

// longestPreview bounds a look that the plan can do without.
const longestPreview = time.Minute

// previewTime leaves most of an operation's timeout to the operation.
func (p *planner[M, S, L]) previewTime(ctx context.Context, intent engine.Intent) time.Duration {
	return min(longestPreview, p.timeout(ctx, intent)/3)
}

func (p *planner[M, S, L]) timeout(ctx context.Context, intent engine.Intent) time.Duration {
	limit := p.plan.Timeouts.Create
	switch intent {
	case engine.IntentKeep:
		limit = p.plan.Timeouts.Update
	case engine.IntentDestroy:
		limit = p.state.Timeouts.Delete
	}
	timeout, _ := limit(ctx, p.kind.timeout(p.plan, p.state)) // The apply reports one that cannot be read.
	return timeout
}

// preview asks the engine what an apply would do, and passes on the driver's advice. It reports false
// if there is no answer.
func (p *planner[M, S, L]) preview(ctx context.Context, intent engine.Intent, request engine.Request[S]) (engine.Result[L], wording, bool) {
	if p.diags.HasError() || p.session.applying.Load() {
		return engine.Result[L]{}, wording{}, false
	}
	if intent != engine.IntentDestroy {
		request.Preview.Unknown = p.unknown()
	}
	request.Preview.Timeout = p.timeout(ctx, intent)
	limit := p.previewTime(ctx, intent)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result, advice, err := p.operations().Preview(ctx, intent, request)
	if p.session.applying.Load() {
		// What was seen may be something that this apply is deleting.
		return engine.Result[L]{}, wording{}, false
	}
	if ctx.Err() != nil {
		p.session.lost.Store(p.key(request.Spec.String()), limit)
	}
	words := p.wording(request.Spec).about(result.Object.Observed())
	p.session.warn(p.diags, advice...)
	if intent == engine.IntentDestroy {
		p.checkLimit(words, result.Decision)
	}
	p.declareRemovals(result.Decision)
	if refusal, ok := engine.IsRefusal(err); ok {
		p.session.warn(p.diags, words.refusal(intent, refusal).ahead())
	} else if err != nil {
		p.warnUnchecked(words, err)
	}
	return result, words, err == nil
}

func (p *planner[M, S, L]) warnUnchecked(words wording, err error) {
	if !errors.Is(err, engine.ErrSettingsUnknown) {
		p.session.warn(p.diags, words.unchecked(err))
	}
}

// findable reports whether enough is known to look for the planned object.
func (p *planner[M, S, L]) findable() bool {
	for name, value := range p.plan.own {
		if p.kind.names(name) && !value.IsFullyKnown() {
			return false
		}
	}
	return p.session.ready() && p.plan.policyKnown()
}

// unknown names the arguments that are not known yet. With any, a list of differences would be false.
func (p *planner[M, S, L]) unknown() (names []string) {
	for name, value := range p.config.own {
		if !value.IsFullyKnown() {
			names = append(names, name)
		}
	}
	return names
}

func (p *planner[M, S, L]) allKnown() bool { return len(p.unknown()) == 0 }

func (p *planner[M, S, L]) warnOfUpdate(ctx context.Context, edited bool) {
	if !p.findable() {
		return
	}
	result, words, ok := p.preview(ctx, engine.IntentKeep, p.updateRequest(ctx, p.codec, p.config, p.plan, p.state, &p.kept))
	if !ok {
		return
	}
	decision := result.Decision
	if decision.Ownership == engine.Held && decision.Reason != engine.ReasonUsed &&
		p.plan.policy().IfExists == engine.IfExistsUse && p.state.policy().IfExists != engine.IfExistsUse {
		p.session.warn(p.diags, words.notGivenBack())
	}
	switch {
	case decision.Action == engine.ActionNothing && (decision.Paused() || decision.Reason == engine.ReasonUsed):
		if edited {
			p.session.warn(p.diags, words.stateOnly(decision))
		}
		if drift := driftOf(result.Object.Observed(), decision); p.allKnown() && (len(drift) > 0 || p.kept.PauseMark) {
			p.session.warn(p.diags, words.leftAlone(p.kept.PauseMark, drift))
		}
	case decision.Action == engine.ActionUpdate && decision.Reason == "":
		// The attributes show the whole of an ordinary update.
		if p.allKnown() && (p.state.Paused.ValueBool() || p.kept.Pending) && (len(decision.Changes) > 0 || !p.kept.Creating) {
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
	if decision.Members != nil {
		p.warnOfMembers(intent, words, result)
		return
	}
	// One member's late value must not hide what the driver refuses of the others.
	refusesMember := p.kind.Members != nil && decision.Action == engine.ActionRefuse && decision.Notice != nil
	certain := decision.Ownership >= engine.Foreign || decision.Reason == engine.ReasonExists || refusesMember
	if !p.allKnown() && !certain {
		if intent == engine.IntentCreate && decision.Action == engine.ActionAdopt && decision.Reason == "" {
			p.session.warn(p.diags, blindAdoption(p.kind.typeName()))
		}
		return
	}
	switch {
	case decision.Action == engine.ActionRefuse && intent == engine.IntentDestroy:
		p.session.warn(p.diags, words.refusal(intent, &engine.RefusedError{Decision: decision}).ahead())
	case decision.Action == engine.ActionRefuse:
		p.foresee(words.refusal(intent, &engine.RefusedError{Decision: decision}).ahead())
	case decision.Action == engine.ActionDelete && decision.Reason == engine.ReasonLeftover:
		p.session.warn(p.diags, words.replacesLeftover(decision))
	case decision.Notice != nil:
		p.session.warn(p.diags, *decision.Notice)
	case decision.Action == engine.ActionAdopt || decision.Action == engine.ActionUpdate:
		p.session.warn(p.diags, words.writes(decision, result.Object.Status))
	case decision.Reason == engine.ReasonTerminating:
		p.session.warn(p.diags, words.recreate("is being deleted"))
	case decision.Reason == engine.ReasonUsed:
		if len(decision.Changes) > 0 {
			p.session.warn(p.diags, words.leftAlone(false, diff.Describe(decision.Changes)))
		}
	}
}

func (p *planner[M, S, L]) warnOfDestroy(ctx context.Context, expected engine.Decision) {
	if !p.session.ready() || !p.advised() && expected.Ownership == engine.Held && !p.kept.Unapplied {
		return
	}
	request := p.destroyRequest(ctx, p.codec, p.state, &p.kept)
	request.Successor = p.successor
	if !p.plan.IfExists.IsNull() && p.findable() && !p.diags.HasError() {
		request.Preview.ReplacedBy = p.spec(ctx, p.codec, p.plan.own).ImportID()
		if p.kind.Members != nil {
			request.Preview.ReplacedBy = p.parentOf(p.plan.own)
		}
	}
	switch result, words, ok := p.preview(ctx, engine.IntentDestroy, request); {
	case !ok:
	case leftInPlace(request, result.Decision):
		p.session.warn(p.diags, words.left(result.Decision))
	case result.Decision.Action == engine.ActionRefuse:
		p.warnOfDecision(engine.IntentDestroy, words, result)
	case result.Decision.Action == engine.ActionRelease && p.kept.Unapplied:
		p.session.warn(p.diags, words.halfAdopted())
	}
}

func (p *planner[M, S, L]) advised() bool {
	_, advises := p.kind.Driver().Driver.(engine.Advisor[S, L])
	return advises || p.kind.Members != nil
}

// warnOfDrift speaks for a plan that is empty only because differences are left alone.
func (p *planner[M, S, L]) warnOfDrift(ctx context.Context, expected engine.Decision) {
	var drift []string
	if !p.state.Drift.IsNull() {
		p.diags.Append(p.state.Drift.ElementsAs(ctx, &drift, false)...)
	}
	ignored := len(p.kept.Configured) > 0
	for name := range p.kept.Configured {
		ignored = ignored && p.ignores(name)
	}
	if !p.session.ready() || (len(drift) == 0 || ignored) && !p.kept.PauseMark {
		return
	}
	switch words, ok := p.words(ctx); {
	case !ok:
	case expected.Reason == "" && len(p.kept.Overridden) > 0:
		p.session.warn(p.diags, words.overridden(p.kept.Overridden))
	case expected.Reason != "" || !p.kept.Lasting:
		p.session.warn(p.diags, words.leftAlone(p.kept.PauseMark, drift))
	}
}
