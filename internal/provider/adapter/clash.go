package adapter

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-reconcile/internal/engine"
)

// noteLoaded is all that a provider hears of a tainted resource's state without a refresh. An apply loads only
// the resources that it changes, so a create may take over from this one, unless it turns out to be updated.
func (r *managed[M, S, L]) noteLoaded(state tftypes.Value) {
	var attributes map[string]tftypes.Value
	var id, claim string
	if state.As(&attributes) != nil || attributes["id"].As(&id) != nil || attributes["claim"].As(&claim) != nil || claim == "" {
		return
	}
	r.session.holdings.add(r.key(id), loaded, 1)
	r.session.engine.Note(claim, engine.SiblingLeaves)
}

// declare tells the session what this plan does with an object, and fails if another resource of the state would
// lose the object by that.
func (p *planner[M, S, L]) declare(ctx context.Context, id string, as role) {
	if !p.session.ready() || id == "" {
		return
	}
	others := p.session.holdings.add(p.key(id), as, 1)
	if as == keeps && p.state.Claim.ValueString() != "" {
		p.session.engine.Note(p.state.Claim.ValueString(), engine.SiblingHolds)
	}
	if as == deletes && others[supports] > 0 {
		p.fail(Base{p.kind.Driver().Noun, id}.takesPausedAlong())
		return
	}
	var clash func(wording) engine.Notice
	fatal := true
	switch {
	case as == keeps && others[creates] > 0, as == creates && others[keeps] > 0:
		clash = wording.heldInThisState
	case as == keeps && others[keeps] > 0:
		clash = wording.twiceInState
	case as == keeps && others[deletes] > 0, as == deletes && others[keeps] > 0:
		clash = wording.deletedFromUnder
	case as == creates && others[creates] > 0:
		clash, fatal = wording.createdTwice, false
	case as == uses && others[deletes] > 0, as == deletes && others[uses] > 0:
		clash, fatal = wording.deletedWhileUsed, false
	default:
		return
	}
	own := p.state.own
	if as == creates {
		own = p.plan.own
	}
	if spec := p.spec(ctx, p.codec, own); !p.diags.HasError() {
		words := p.wording(spec)
		words.importID = id
		if fatal {
			p.fail(clash(words))
		} else {
			p.foresee(clash(words))
		}
	}
}

// `terraform destroy` makes an ordinary plan first, and so needs a way past its errors.
const wayPastPlan = "If this stops `terraform destroy`, run that with -refresh=false."

// fail stops the plan.
func (p *planner[M, S, L]) fail(notice engine.Notice) {
	p.session.fail(p.diags, adding(notice, wayPastPlan))
}

// foresee reports a notice about a create or an update, which under strict may stop the plan.
func (p *planner[M, S, L]) foresee(notice engine.Notice) {
	if notice.Refusal && p.session.strict {
		p.fail(notice)
	} else {
		p.session.warn(p.diags, notice)
	}
}

// fate waits to learn what the state means to do with an object that bears our owner's marker. It reports false if
// this turns out to be the plan that an apply repeats, which hears of no destroy and so must leave it to the create.
func (p *planner[M, S, L]) fate(ctx context.Context, id string) (held holding, sure, planning bool) {
	held, sure = p.session.holdings.await(ctx, p.key(id), p.inState)
	if held[tainted] > 0 {
		if old := p.session.unplanned.Take(p.key(id)); old != nil {
			p.planTainted(ctx, old)
		}
	}
	return held, sure, !p.session.holdings.applying.Load()
}

// planTainted covers the destroy of a tainted resource, which Terraform does not ask about.
func (p *planner[M, S, L]) planTainted(ctx context.Context, old *prior) {
	p.state, p.kept = old.state, old.kept
	p.destroy(ctx, "replaced")
}

// warnOfOwnObject speaks for a create that meets its owner's object. It reports false if that is in no resource
// of this state, and so is a leftover or another state's.
func (p *planner[M, S, L]) warnOfOwnObject(ctx context.Context, words wording, result engine.Result[L]) bool {
	switch held, sure, planning := p.fate(ctx, result.Object.ID); {
	case !planning:
	case held[keeps] > 0:
		// The other resource has reported it too, so that Terraform names both.
		p.fail(words.heldInThisState())
	case held[deletes] > 0:
		p.session.warn(p.diags, words.renamed())
	case held[leaves] > 0:
		p.session.warn(p.diags, words.handedOver())
	case held[tainted] > 0:
		if p.detachesAndFails(p.state) {
			p.fail(words.detachedInTheWay())
		}
	case !sure && result.Decision.Action == engine.ActionRefuse:
		p.session.warn(p.diags, words.refusal(engine.IntentCreate, &engine.RefusedError{Decision: result.Decision}).unlessDestroyed())
	default:
		return false
	}
	return true
}

// warnOfObstacles speaks for a create that other objects would block. One of our owner's that the plan does not
// delete is an error in any mode, since the apply could not tell it from one that is about to go.
func (p *planner[M, S, L]) warnOfObstacles(ctx context.Context, want S) {
	limited, cancel := context.WithTimeout(ctx, p.previewTime(ctx, engine.IntentCreate))
	defer cancel()
	found, err := p.obstacles(limited, want, true)
	if err != nil {
		p.warnUnchecked(p.wording(want), err)
	}
	for _, o := range found {
		words, name := p.wording(want), o.spec.String()
		if !o.removable(p.session.engine.Owners()) {
			p.foresee(words.blocked(name, "is "+words.whose(engine.Decision{Ownership: o.ownership, Owner: o.owner}),
				"Have it deleted, or use another name.").ahead())
			continue
		}
		switch held, sure, planning := p.fate(ctx, o.object.ID); {
		case !planning || held[deletes]+held[tainted] > 0:
		case held[keeps]+held[leaves] > 0:
			p.fail(engine.Notice(words.blocked(name, "is in this state, and this plan does not delete it", "Destroy one of the two, or use another name.")))
		case p.session.resume:
			p.session.warn(p.diags, words.notice("will replace a leftover", "%s is in the way of %s, so the apply deletes it, as %s allows.",
				name, words.name, ResumeVariable))
		case sure && p.session.holdings.isPlanning():
			p.fail(engine.Notice(words.blocked(name, "has this owner's marker and is in no resource of this state", wayResume+".")))
		default:
			p.foresee(words.blocked(name, "has this owner's marker", wayResume+".").unlessDestroyed())
		}
	}
}

func (w wording) findInState() string {
	return "`terraform state list -id='" + w.importID + "'`"
}

func (w wording) heldInThisState() engine.Notice {
	return w.notice("is held by another resource of this state",
		"One resource would create %s, and another has it in state and keeps it: %s names that one. You can:\n%s", w.name, w.findInState(),
		bullets([]string{
			"remove the new resource, or give it another name",
			"on the new resource, " + wayUse,
			"replace the old resource with a moved block, if the new one is to take its place",
		}))
}

func (w wording) twiceInState() engine.Notice {
	return w.notice("is in this state twice", "Two resources manage %s: %s names both. Take one out of the configuration and drop it with "+
		"`terraform state rm`. If the other then has managed = false, %s.", w.name, w.findInState(), wayAdopt)
}

func (w wording) deletedFromUnder() engine.Notice {
	return w.notice("would be deleted while another resource keeps it", "Two resources have %s, and this plan destroys the one that holds it: "+
		"%s names it. Do not destroy that one, but %s, or with `terraform state rm`. On the other, %s. "+
		"If a zone file holds it, first apply the other alone, with -target.", w.name, w.findInState(), wayRemove, wayAdopt)
}

func (w wording) deletedWhileUsed() engine.Notice {
	return w.notice("will be deleted while another resource uses it", "This plan deletes %s, which another resource of this state uses: "+
		"%s names both. To keep it, do not destroy the one that holds it, but %s.", w.name, w.findInState(), wayRemove)
}

func (w wording) createdTwice() engine.Notice {
	return refusal(w.notice("is declared twice", "Two resources create %s. Remove one of the two, or give it another name.", w.name)).ahead()
}

func (w wording) renamed() engine.Notice {
	return w.notice("may be deleted and created again", "This plan destroys the resource that holds %s, and creates another for it. "+
		"Terraform runs the two in either order, so the object may be deleted, with all that it holds, and made anew. "+
		"If the resource was renamed, add a moved block from the old address to the new to keep it: %s names the old one.", w.name, w.findInState())
}

func (w wording) handedOver() engine.Notice {
	return w.notice("changes hands within this state", "This plan destroys the resource that holds %s without deleting the object, "+
		"and creates another for it, which may be refused. Add a moved block from the old address to the new: %s names the old one.",
		w.name, w.findInState())
}

func (w wording) blocked(by, which, way string) refusal {
	return refusal(w.notice("has another in its way", "%s cannot be created while %s exists, which %s. %s", w.name, by, which, way))
}

func (w wording) queued(behind []string) engine.Notice {
	return w.notice("is created after a delete", "%s could not be created yet, because this is in its way:\n%s\n"+
		"If this apply deletes that, it creates the object straight afterwards. If not, the object does not exist, and the next plan shows it. %s.",
		w.name, bullets(behind), wayResume)
}
