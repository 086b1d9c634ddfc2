package engine

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-reconcile/internal/retry"
)

// Some objects stand for a resource elsewhere, which an operator makes, changes and deletes to match
// them. That is a second thing to own. Such an object starts as a probe, for which the operator only
// reports whether the resource exists, and is engaged once it is clear that the resource is ours to manage.

// BackingState is what is known of the resource behind an object.
type BackingState int

const (
	// BackingNone is for objects that stand for nothing else.
	BackingNone BackingState = iota
	// BackingUnknown is a probe that has no answer yet. Its phase is not Ready.
	BackingUnknown
	// BackingAbsent is a probe that has found nothing.
	BackingAbsent
	// BackingFound is a probe that has found the resource.
	BackingFound
	// BackingEngaged is an object whose operator manages the resource, or did until it was suspended.
	BackingEngaged
)

// Backing is the resource behind an object.
type Backing struct {
	State BackingState
	// Name names it within a sentence: "Azure resource /subscriptions/...".
	Name string
	// Markers and Tools are the marks on a resource that a probe has found, as in [Observation].
	Markers, Tools []string
	// Draft says that the object came from Create and has never managed a resource that exists, nor
	// been put to use as a probe, so that changing or removing it loses nothing.
	Draft bool
	// Suspended says that a pause has stopped the operator. Any Update starts it again.
	Suspended bool
	// Unleashed says that someone else has told a probe's operator to manage the resource.
	Unleashed bool
}

// Suspender is a Driver whose objects have an operator, which would go on writing through a pause.
type Suspender[L any] interface {
	// Suspend stops the operator, and notes on the object what Update must restore. It may be repeated.
	Suspend(ctx context.Context, object *Object[L]) (Reply[L], error)
}

// withUnpause adds the change that ends a suspension.
func (s Situation) withUnpause(ownership Ownership) []Change {
	used := ownership != Held && s.Policy.IfExists == IfExistsUse
	if s.Object == nil || !s.Object.Backing.Suspended || s.Policy.Paused || s.Intent == IntentDestroy || used {
		return s.Changes
	}
	return append(slices.Clone(s.Changes), Changed("operator", "paused", "running"))
}

// decideBacking amends the decision on an object for the resource behind it.
func (s Situation) decideBacking(d Decision) Decision {
	if s.Object == nil || s.Object.Phase == Terminating || s.Object.PauseMark || s.Intent == IntentDestroy {
		return d
	}
	backing := s.Object.Backing
	switch {
	case s.Policy.Paused:
		if d.Action == ActionHold && d.Ownership == Held && (backing.Unleashed || backing.State == BackingEngaged && !backing.Suspended) {
			d.Action = ActionSuspend
		}
	case s.Intent == IntentCreate && d.Ownership == SameOwner && backing.Draft && !backing.Suspended:
		// A dead run left it. Its word that there is no resource may be old, so that is asked again.
		d.Action, d.Reason = ActionResume, ""
		if backing.State == BackingAbsent {
			d.Action = ActionReprobe
		}
	case backing.State == BackingAbsent && d.Action == ActionNone:
		d.Action, d.Changes = ActionEngage, []Change{Added(backing.Name, "created")}
	case backing.State == BackingFound && slices.Contains([]Action{ActionNone, ActionAdopt, ActionRestore, ActionResume}, d.Action):
		// An update goes first, since it may point the probe at another resource.
		return s.decideFound(d)
	}
	return d
}

func (s Situation) decideFound(d Decision) Decision {
	backing := s.Object.Backing
	ownership, owner := s.Owners.OwnershipOf(&Observation{Markers: backing.Markers, Tools: backing.Tools})
	d.Backing, d.BackingOwner = backing.Name, owner
	switch used := s.Policy.IfExists == IfExistsUse; {
	case !used && ownership >= Foreign:
		d.Action, d.Reason = ActionRefuse, ReasonBackingForeign
	case !used && s.Policy.IfExists != IfExistsAdopt:
		d.Action, d.Reason = ActionRefuse, ReasonBackingExists
	case d.Action != ActionNone:
		// The object is claimed first.
	case used && backing.Draft:
		// Another create of our owner would take a draft for a dead run's, and might remove it.
		d.Action, d.Changes = ActionSettle, []Change{Changed(backing.Name, "found", "used")}
	case used:
		d.Action = ActionTrack
	default:
		d.Action, d.Changes = ActionEngage, []Change{Changed(backing.Name, "not managed", "adopted")}
	}
	if d.Action == ActionRefuse && s.Intent == IntentCreate && d.Ownership == Held && backing.Draft {
		d.Action = ActionWithdraw
	}
	return d
}

// removeProbe deletes a probe, which leaves the resource behind it alone.
func (r *run[S, L]) removeProbe(ctx context.Context) error {
	if r.createdByThisRun() {
		return r.refuse(ReasonDeclaredMore)
	}
	if r.decision.Action == ActionWithdraw {
		r.withdrawn = r.refuse(r.decision.Reason)
	}
	return r.delete(ctx)
}

func (r *run[S, L]) suspend(ctx context.Context) error {
	const summary = "pause its operator"
	suspender, ok := r.Type.Driver.(Suspender[L])
	if !ok {
		return errors.New("its driver cannot " + summary + ", which is a fault in the provider")
	}
	if err := r.checkProgress(ctx, summary); err != nil {
		return err
	}
	if _, err := r.send(ctx, func() (Reply[L], error) { return suspender.Suspend(ctx, r.object) }); err != nil {
		return err
	}
	r.lastWrite = summary
	return retry.ErrAgain
}
