package engine

import (
	"slices"

	"terraform-provider-reconcile/internal/diff"
)

// Situation is all that a decision depends on.
type Situation struct {
	Intent Intent
	Policy Policy
	Owners Owners
	Record Record
	// Object is nil when it is absent.
	Object *Observation
	// Changes is how the object differs from what is wanted.
	Changes []diff.Change
	// AsApplied says that the object's content is still what the last apply left.
	AsApplied bool
	// Unplanned is those of the Changes that the plan did not show.
	Unplanned []diff.Change
	// Copied says that what is wanted has been copied from the object, so that their agreement proves nothing.
	Copied bool
	// Sibling is what another resource of this run has done with the object.
	Sibling Sibling
	// Progress is what this apply has done so far. It is nil in a plan.
	Progress *Progress
	// Amend, which is optional, is the driver's [Amender].
	Amend func(Decision) Decision
}

// Decide is the lifecycle table: a column for each intent, then the backend's own rows, then those for an
// apply that is under way.
func Decide(s Situation) Decision {
	d := Decision{Changes: s.Changes}
	d.Ownership, d.Owner = s.Owners.OwnershipOf(s.Object, s.Record.Claim, s.Record.NextClaim)
	switch s.Intent {
	case IntentCreate:
		d.Action, d.Reason = s.create(d.Ownership)
	case IntentKeep:
		d.Action, d.Reason = s.keep(d.Ownership)
	case IntentDestroy:
		if d.Action, d.Reason = s.destroy(d.Ownership); d.Action == ActionDelete {
			d.Owner = s.Owners.Current
		}
	}
	if s.Amend != nil {
		d = s.Amend(d)
	}
	if s.Progress != nil {
		d = s.underWay(d)
	}
	return d
}

func (s Situation) create(ownership Ownership) (Action, Reason) {
	switch {
	case s.Policy.Paused:
		return ActionRefuse, ReasonPaused
	case ownership == Absent:
		return ActionCreate, ""
	case s.Object.Phase == Terminating:
		return awaitDeletion(ownership)
	case s.Policy.IfExists == IfExistsUse && (ownership != Held || s.Object.PauseMark):
		return ActionNothing, ReasonUsed
	case s.Object.PauseMark:
		return ActionRefuse, ReasonPauseMark
	case ownership == Held:
		return s.update()
	case ownership >= Foreign:
		return ActionRefuse, ReasonForeign
	case ownership == SameOwner && (s.Policy.Resume || s.Sibling == SiblingLeaves):
		return s.resume()
	// What is left is unmarked, a previous owner's, or our owner's and no leftover.
	case s.Policy.IfExists == IfExistsAdopt:
		return s.unlessImmutable(ActionAdopt, "")
	default:
		return ActionRefuse, ReasonExists
	}
}

func (s Situation) resume() (Action, Reason) {
	if s.Policy.Resume && s.Policy.OnDestroy == OnDestroyDelete && slices.ContainsFunc(s.Changes, immutable) {
		return ActionDelete, ReasonLeftover
	}
	return s.unlessImmutable(ActionAdopt, ReasonLeftover)
}

func (s Situation) keep(ownership Ownership) (Action, Reason) {
	switch {
	case s.Policy.Paused:
		return ActionNothing, ReasonPaused
	case ownership == Absent:
		return ActionCreate, ""
	case s.Object.PauseMark:
		return ActionNothing, ReasonPauseMark
	case ownership != Held && s.Policy.IfExists == IfExistsUse:
		return ActionNothing, ReasonUsed
	case s.Object.Phase == Terminating:
		return awaitDeletion(ownership)
	case ownership == Held:
		return s.update()
	case ownership >= Foreign:
		return ActionRefuse, ReasonForeign
	case ownership == PreviousOwner || s.Record.Imported:
		return s.unlessImmutable(ActionAdopt, "")
	case ownership == SameOwner && s.Policy.Resume:
		// A replacement that was killed has left the new object, and state still has the old claim.
		return s.resume()
	case ownership == Unmarked && s.Record.Claim != "" && (s.AsApplied || len(s.Changes) == 0 && !s.Copied):
		return s.unlessImmutable(ActionAdopt, ReasonRestore)
	case s.Policy.IfExists == IfExistsAdopt:
		return s.unlessImmutable(ActionAdopt, "")
	case ownership == SameOwner:
		return ActionRefuse, ReasonOtherClaim
	case s.Record.Claim != "":
		return ActionRefuse, ReasonMarkerLost
	default:
		return ActionRefuse, ReasonExists
	}
}

func (s Situation) destroy(ownership Ownership) (Action, Reason) {
	switch {
	case ownership == Absent:
		return ActionNothing, ""
	case s.Policy.Paused:
		return ActionRefuse, ReasonPaused
	case ownership == Held && s.Object.PauseMark:
		return ActionRefuse, ReasonPauseMark
	case s.Policy.OnDestroy == OnDestroyKeep:
		return ActionNothing, ReasonKept
	case ownership == Held && s.Policy.OnDestroy == OnDestroyDetach:
		return ActionRelease, ""
	case ownership == Held && s.Sibling == SiblingUses:
		return ActionNothing, ReasonInUse
	case ownership == Held:
		return ActionDelete, ""
	case ownership == Unmarked && s.deletesUnmarked():
		return ActionDelete, ""
	case s.Object.Phase == Terminating && s.Policy.IfExists != IfExistsUse && s.Policy.OnDestroy != OnDestroyDetach:
		return ActionWait, ReasonTerminating
	default:
		return ActionNothing, ReasonNotOurs
	}
}

// deletesUnmarked reports whether a destroy takes an object whose marker any other apply would have restored.
func (s Situation) deletesUnmarked() bool {
	shownUnmarked := len(s.Record.Seen.Marks) == 0 && !s.Record.Seen.Leaving
	stillOurs := s.Record.Claim != "" && s.AsApplied && shownUnmarked
	return stillOurs && !s.Object.PauseMark && s.Policy.IfExists != IfExistsUse && s.Policy.OnDestroy == OnDestroyDelete
}

// awaitDeletion finishes our owner's part of a delete, if it has one, so that the object can be made again.
func awaitDeletion(ownership Ownership) (Action, Reason) {
	if ownership == Held || ownership == SameOwner {
		return ActionDelete, ReasonTerminating
	}
	return ActionWait, ReasonTerminating
}

func (s Situation) update() (Action, Reason) {
	switch {
	case s.Object.Incomplete || s.Object.Phase == Failed || s.Object.Phase == Busy:
		// A busy object counts as an update, so that the apply after a timeout waits for it.
	case len(s.Changes) == 0:
		return ActionNothing, ""
	case !slices.ContainsFunc(s.Changes, func(c diff.Change) bool { return !slices.Contains(s.Record.Overridden, c.String()) }):
		return ActionNothing, ReasonOverridden
	}
	return s.unlessImmutable(ActionUpdate, "")
}

func (s Situation) unlessImmutable(action Action, reason Reason) (Action, Reason) {
	if slices.ContainsFunc(s.Changes, immutable) {
		return ActionRefuse, ReasonImmutable
	}
	return action, reason
}

func immutable(c diff.Change) bool { return c.Immutable }
