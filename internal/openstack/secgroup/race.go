package secgroup

import (
	"slices"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// Neutron has no conditional create and no conditional tag, so two runs can both create one name, or both mark
// one group. Each writes its marker and nothing more, and then reads back. Whoever sees a rival withdraws what it
// wrote and tries again after a random pause. Only a run that sees itself alone goes on, and two cannot both see that.

const (
	reasonSameName  engine.Reason = "another run created the same name at the same time"
	reasonSameClaim engine.Reason = "another run claimed it at the same time"
)

// choose picks the object that a run is about from those that share its name.
func choose[L any](found []*engine.Object[L], ownershipOf func(*engine.Observation) engine.Ownership) (*engine.Object[L], error) {
	switch len(found) {
	case 0:
		return nil, nil
	case 1:
		return found[0], nil
	}
	ids := make([]string, len(found))
	for i, object := range found {
		ids[i] = object.ID
	}
	if ownershipOf == nil {
		return nil, engine.Ambiguous(ids)
	}
	incomplete := func(object *engine.Object[L]) bool { return object.Incomplete }
	for _, wanted := range []engine.Ownership{engine.Held, engine.SameOwner} {
		ours := slices.DeleteFunc(slices.Clone(found), func(object *engine.Object[L]) bool { return ownershipOf(&object.Observation) != wanted })
		if at := slices.IndexFunc(ours, incomplete); at >= 0 || len(ours) == 1 {
			return ours[max(at, 0)], nil
		}
	}
	if slices.ContainsFunc(found, incomplete) {
		return nil, retry.Lagging(engine.Ambiguous(ids), engine.RaceTime)
	}
	return nil, engine.Ambiguous(ids)
}

// withdrawFromRace amends a decision for a race. duplicated says that other objects have this one's name.
func withdrawFromRace(s engine.Situation, d engine.Decision, duplicated bool) engine.Decision {
	object, progress := s.Object, s.Progress
	if object == nil || progress == nil || s.Policy.Paused || object.PauseMark {
		return d
	}
	marker := s.Owners.MarkerOn(object, s.Record.NextClaim, s.Record.Claim)
	own := marker.Claim != "" && (marker.Claim == s.Record.NextClaim || marker.Claim == s.Record.Claim)
	// A create also clears up after a run of our owner that died in a race.
	leftover := marker.Owner != "" && s.Intent == engine.IntentCreate && s.Policy.IfExists != engine.IfExistsUse
	switch {
	case s.Intent == engine.IntentDestroy:
		if own && d.Reason == engine.ReasonNotOurs {
			// With our mark beside theirs, the other side could never delete it either.
			return d.With(engine.ActionRelease, reasonSameClaim)
		}
	case !own && !leftover:
	case object.Incomplete && duplicated:
		return d.With(engine.ActionDelete, reasonSameName)
	case len(object.Markers) < 2 || !hasRival(s, d, own):
	case progress.Held || own && marker.Claim == s.Record.Claim && progress.Claim == nil:
		// We were here first, so it is for the rival to withdraw.
		d = d.With(engine.ActionRefuse, engine.ReasonOwnerChanged)
	default:
		return d.With(engine.ActionRelease, reasonSameClaim)
	}
	if d.Action == engine.ActionRefuse && d.Retry == retry.ClassTerminal && (progress.Undone != nil || object.Incomplete || len(object.Markers) > 1) {
		// The owner that the refusal would name may yet withdraw.
		d.Retry = retry.ClassLagging
	}
	return d
}

// hasRival reports whether the marks beside ours are a rival's, and not ones that we are replacing.
func hasRival(s engine.Situation, d engine.Decision, own bool) bool {
	if claim := s.Progress.Claim; claim != nil && own {
		return s.HasNewMark(claim.Before.Marks())
	}
	return d.Ownership >= engine.Foreign
}
