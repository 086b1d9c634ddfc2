package engine

import (
	"slices"
	"time"

	"terraform-provider-reconcile/internal/retry"
)

// readLag is how long an object may read as absent after the backend accepted its create.
const readLag = 2 * time.Minute

// Step is one write.
type Step struct {
	Decision
	// Before is the object as it was, or nil if it was absent.
	Before *Observation
	// Accepted is when the backend accepted the write, or zero if it has not said so.
	Accepted time.Time
}

// Progress is what an apply has done so far.
type Progress struct {
	// Claim is the write that set out to put our marker on the object, and Last the latest that was accepted.
	Claim, Last *Step
	// Undone is the delete or release by which a create or an update last took its own work back.
	Undone *Step
	// Waited is the latest decision to wait, and the object as it was then. It is zero before that.
	Waited Step
	// Found is the marks that the object had at the first look. It is nil before that.
	Found []string
	// Wrote says that a write may have taken effect.
	Wrote bool
	// Held says that the finished object has been seen with our mark alone.
	Held bool
	// Now is the time of the observation.
	Now time.Time
}

// StartedAnew reports whether this apply has deleted its object in order to make it again. p may be nil.
func (p *Progress) StartedAnew() bool { return p != nil && p.Undone != nil && p.Undone.Anew }

func (p *Progress) created() bool {
	return p.Claim != nil && p.Claim.Before == nil && !p.Claim.Accepted.IsZero()
}

func (p *Progress) markedAsBeforeClaim(object *Observation) bool {
	return p.Claim != nil && p.Claim.Before != nil && slices.Equal(p.Claim.Before.Marks(), object.Marks())
}

// underWay is the rows of the table that only an apply meets.
func (s Situation) underWay(d Decision) Decision {
	p, seen := s.Progress, s.Record.Seen
	// planned says that the plan showed an update of an object that was there.
	clearedLeftover := p.Undone != nil && p.Undone.Reason == ReasonLeftover
	planned := s.Intent == IntentKeep && !seen.Leaving && !clearedLeftover && !p.StartedAnew()
	switch {
	case planned && (d.Action == ActionCreate || d.Reason == ReasonTerminating):
		return d.With(ActionRefuse, ReasonVanished)
	case planned && d.Action == ActionAdopt && d.Ownership != Held &&
		(s.HasNewMark(seen.Marks) || d.Ownership == Unmarked && len(seen.Marks) > 0 && p.Claim == nil && p.Undone == nil):
		return d.With(ActionRefuse, ReasonOwnerChanged)
	case s.Object == nil:
		if d.Action == ActionCreate && p.created() && p.Now.Sub(p.Claim.Accepted) < readLag {
			return d.With(ActionWait, ReasonNotShown)
		}
	case d.Ownership == Unmarked && p.created() && !p.Held:
		return d.With(ActionRefuse, ReasonMarkerDropped)
	case d.Action == ActionNothing:
		// A change of settings alone does not wait, since it may be the way out of a stuck object.
		if d.Reason == "" && s.Object.Phase == Pending && (p.Claim != nil || p.Last != nil || s.Intent == IntentCreate || s.Record.Creating) {
			return d.With(ActionWait, ReasonNotReady)
		}
	case s.Intent == IntentCreate && d.Ownership == SameOwner && s.Sibling == SiblingHolds && d.Reason != ReasonTerminating:
		return d.With(ActionRefuse, ReasonDuplicate)
	case s.Intent == IntentCreate && d.Action == ActionAdopt && d.Ownership == SameOwner && p.Last != nil && s.HasNewMark(p.Found):
		// A marker that has appeared beside our own writes is a living run's.
		d = d.With(ActionRefuse, ReasonExists)
		d.Retry = retry.ClassLagging
	case d.Action == ActionRefuse || d.Action == ActionWait:
	case len(s.Unplanned) > 0 && d.changesExisting(s.Intent):
		d = d.With(ActionRefuse, ReasonUnplanned)
		d.Changes = s.Unplanned
	case s.Object.Phase == Busy:
		return d.With(ActionWait, ReasonBusy)
	case d.Action == ActionDelete && p.Last != nil && p.Last.Action == ActionDelete &&
		p.Last.Before.ID == s.Object.ID && p.Last.Before.Version == s.Object.Version:
		if s.Object.Phase == Terminating {
			return d.With(ActionWait, ReasonTerminating)
		}
		return d.With(ActionWait, ReasonStillShown)
	case d.Action == ActionUpdate && s.Object.Phase == Failed && len(d.Changes) == 0 && !s.Object.Incomplete && p.Last != nil:
		return d.With(ActionRefuse, ReasonFailed)
	}
	return d
}

// HasNewMark reports whether the object carries a mark that is neither this resource's nor among known.
func (s Situation) HasNewMark(known []string) bool {
	return slices.ContainsFunc(s.Object.Marks(), func(text string) bool {
		ownership, _ := s.Owners.OwnershipOf(&Observation{Markers: []string{text}}, s.Record.Claim, s.Record.NextClaim)
		return ownership != Held && !slices.Contains(known, text)
	})
}
