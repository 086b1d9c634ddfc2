package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"terraform-provider-reconcile/internal/retry"
)

// Where an API has no conditional write, two runs can both mark one object, or both create one name.
// Each writes and then reads back. Whoever sees a rival withdraws what it wrote and tries again after
// a random pause. Only a run that sees itself alone goes on, and two runs cannot both see that.

// choose picks the object that a run is about from those that share its name.
func (r *run[S, L]) choose(found *Object[L]) (*Object[L], error) {
	if found == nil || len(found.Duplicates) == 0 {
		return found, nil
	}
	all := append([]*Object[L]{found}, found.Duplicates...)
	for _, wanted := range []Ownership{Held, SameOwner} {
		ours := slices.DeleteFunc(slices.Clone(all), func(o *Object[L]) bool {
			ownership, _ := r.Engine.owners.OwnershipOf(&o.Observation, r.record.Claim, r.record.NextClaim)
			return ownership != wanted
		})
		at := slices.IndexFunc(ours, func(o *Object[L]) bool { return o.Incomplete })
		if at < 0 && len(ours) != 1 {
			continue
		}
		chosen := *ours[max(at, 0)]
		chosen.Duplicates = slices.DeleteFunc(slices.Clone(all), func(o *Object[L]) bool { return o.ID == chosen.ID })
		return &chosen, nil
	}
	if slices.ContainsFunc(all, func(o *Object[L]) bool { return o.Incomplete }) {
		return nil, retry.Blocked(ambiguous(found))
	}
	return nil, ambiguous(found)
}

// raceUnsettled reports whether the owner that a refusal would name may yet withdraw.
func (r *run[S, L]) raceUnsettled() bool {
	return r.object != nil && (r.withdrew || r.object.Incomplete || len(r.object.Markers) > 1)
}

// settleRivalry withdraws our owner's side of a race. It returns nil when there is no race.
func (r *run[S, L]) settleRivalry(ctx context.Context) error {
	if r.object == nil || r.request.Policy.Paused || r.object.PauseMark {
		return nil
	}
	marker, ours := r.ownSide()
	switch {
	case !ours:
		return nil
	case r.object.Incomplete && len(r.object.Duplicates) > 0:
		if _, err := r.send(ctx, func() (Reply[L], error) { return r.Type.Driver.Delete(ctx, r.request.Spec, r.object) }); err != nil {
			return err
		}
		r.expected, r.createdAt, r.took, r.withdrew = false, time.Time{}, "", true
		return retry.Conflict(errors.New("another run created the same name at the same time"))
	case len(r.object.Markers) < 2 || !r.contested(marker):
		return nil
	case r.held || marker.Claim == r.record.Claim && r.took != ActionRestore:
		// We were here first, so it is for the rival to withdraw.
		return retry.Blocked(r.refuse(ReasonOwnerChanged))
	}
	if err := r.release(ctx, marker); err != nil {
		return err
	}
	r.expected, r.took, r.withdrew, r.lastWrite = false, "", true, ""
	return retry.Conflict(errors.New("another run claimed it at the same time"))
}

// ownSide returns the marker that this resource wrote, or that a dead create of our owner did.
func (r *run[S, L]) ownSide() (Marker, bool) {
	for _, claim := range []string{r.record.NextClaim, r.record.Claim} {
		if marker := r.marker(claim); claim != "" && slices.Contains(r.object.Markers, marker.String()) {
			return marker, true
		}
	}
	marker, found := r.Engine.owners.markerOn(r.observation())
	return marker, found && r.intent == IntentCreate && r.request.Policy.IfExists != IfExistsUse
}

// contested reports whether the marks beside ours are rivals', and not ones that we are replacing.
func (r *run[S, L]) contested(ours Marker) bool {
	if r.took != "" && (ours.Claim == r.record.NextClaim || ours.Claim == r.record.Claim) {
		return r.newMarks(r.replacing)
	}
	return r.decision.Ownership >= Foreign
}

// newMarks reports whether the object carries a mark that is neither this resource's nor in known.
func (r *run[S, L]) newMarks(known []string) bool {
	own := []string{r.marker(r.record.NextClaim).String()}
	if r.record.Claim != "" {
		own = append(own, r.marker(r.record.Claim).String())
	}
	return slices.ContainsFunc(r.object.marks(), func(mark string) bool {
		return !slices.Contains(known, mark) && !slices.Contains(own, mark)
	})
}
