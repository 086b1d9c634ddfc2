package adapter

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/ledger"
)

// Parent is the object that a resource's own is made in, as a record set is in its zone.
type Parent struct {
	// Attribute is the one of the Address that holds the parent's ID, and Noun is the parent's [engine.ObjectType.Noun].
	Attribute, Noun string
}

// Base is an object whose delete would take along some or all of another.
type Base struct{ Noun, ID string }

func (b Base) key() string { return engine.Key(b.Noun, b.ID) }

// parent returns the parent of the object in state.
func (p *planner[M, S, L]) parent() Base {
	var id string
	_ = p.state.own[p.kind.Parent.Attribute].As(&id) // It is a string, and state has no unknown value.
	return Base{p.kind.Parent.Noun, strings.TrimSpace(id)}
}

// parentReplaces reports whether an edit of the parent's ID replaces the object, when no other edit does.
//
// An ID that is unknown often turns out as it was, as when it comes from a data source that is read during apply.
// Terraform cannot take back a replacement then, nor make one of an update.
func (p *planner[M, S, L]) parentReplaces(ctx context.Context) bool {
	attribute := p.kind.Parent.Attribute
	switch {
	case !p.state.Managed.ValueBool():
		// The replacement deletes nothing.
		return true
	case !p.plan.own[attribute].IsKnown():
		return p.session.isReplaced(p.parent())
	case p.refreshed() || !p.session.ready():
		return true
	}
	// With no refresh before it, this may be the plan that an apply repeats, which has to stay an update.
	p.session.fail(p.diags, p.wording(p.spec(ctx, p.codec, p.state.own)).parentDiffers(attribute))
	return false
}

func (s *Session) isReplaced(base Base) bool {
	return s.ready() && s.ledger().Has(base.key(), ledger.Replace)
}

func (w wording) parentDiffers(attribute string) engine.Notice {
	return w.notice("has to be replaced", "%s now names another object, so %s has to be replaced, and was left as it is. "+
		"Plan again, without -refresh=false, to see that. If %[1]s is then still unknown, add -replace for this resource.", attribute, w.name)
}

// declareBases tells the ledger what a resource that stays rests on.
func (p *planner[M, S, L]) declareBases(ctx context.Context) {
	if p.kind.Parent == nil && p.kind.RestsOn == nil || !p.state.Managed.ValueBool() || !p.session.ready() || p.kept.Absent {
		return
	}
	paused := p.state.Paused.ValueBool() || p.plan.Paused.ValueBool()
	var bases []Base
	if p.kind.Parent != nil {
		bases = append(bases, p.parent())
	}
	if p.kind.RestsOn != nil {
		limited, cancel := context.WithTimeout(ctx, p.previewTime(ctx, engine.IntentKeep))
		defer cancel()
		bases = append(bases, p.kind.RestsOn(limited, p.spec(ctx, p.codec, p.state.own), paused)...)
	}
	for _, base := range bases {
		p.session.need(p.diags, base, paused)
	}
}

func (s *Session) need(diags *diag.Diagnostics, base Base, paused bool) {
	action := ledger.Need
	if paused {
		action = ledger.NeedPaused
	}
	if conflict := s.ledger().Declare(base.key(), action); conflict != ledger.None {
		s.foresee(diags, base.inUse(conflict))
	}
}

func (b Base) inUse(conflict ledger.Conflict) engine.Notice {
	if conflict == ledger.PausedDependent {
		return engine.Notice{
			Summary: "A paused object would be deleted with another", Fatal: true,
			Detail: fmt.Sprintf("This plan deletes the %s %s, and with it some or all of what a paused resource of this state holds. "+
				"First apply paused = false on that resource, with no other change.", b.Noun, b.ID),
		}
	}
	return engine.Notice{
		Summary: "An object would be deleted while a resource still needs it", Refusal: true,
		Detail: fmt.Sprintf("This plan deletes the %s %s, and a resource of this state that it does not destroy is in it or refers to it. "+
			"Terraform deletes before it updates, so remove or change that resource in an earlier apply, whose configuration still has the %[1]s.", b.Noun, b.ID),
	}
}
