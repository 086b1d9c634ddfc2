package engine

import (
	"slices"

	"terraform-provider-reconcile/internal/mark"
)

// Record is what a resource remembers of its object from one run to the next.
type Record struct {
	ID string
	// Claim is the claim that this resource wrote last, or empty if it has written none.
	Claim string
	// NextClaim is the claim that it will write next. Choosing it ahead lets the run after a kill
	// recognise an adoption that reached the backend and not the state.
	NextClaim string
	// Scope is the project or cluster that the object lives in, where its ID does not say.
	Scope string
	// Imported is set from an import or a move until the adoption.
	Imported bool
	// Declared lists the shared parts, such as tag keys, that applies have declared.
	Declared []string
	// Overridden lists the changes that the backend has accepted and undone, which are not tried again.
	Overridden []string
	// Creating says that a create was cut short, and that no update has finished it.
	Creating bool
	// Seen is the last observation, on which the plan rests.
	Seen Seen
	// Members is nil unless the object is a collection, and for one whose private state Terraform has dropped.
	Members *Membership
}

// Seen is the part of an observation that a later write must be checked against.
type Seen struct {
	// Version is set only if the object was held, ready and unpaused at that version.
	Version string
	Marks   []string
	Parts   []string
	// Differences stands for the ways in which the object differed from state, which no attribute showed.
	Differences []string
	// Leaving says that the object was absent or terminating.
	Leaving, Absent, PauseMark bool
}

// Observation returns the object as it was last seen, as far as ownership and pausing go.
func (r Record) Observation() *Observation {
	if r.Seen.Absent {
		return nil
	}
	object := &Observation{ID: r.ID, Version: r.Seen.Version, Markers: r.Seen.Marks, PauseMark: r.Seen.PauseMark}
	if r.Seen.Leaving {
		object.Phase = Terminating
	}
	return object
}

// after returns the record as an observation leaves it.
func (r Record) after(object *Observation, owners Owners) Record {
	if object == nil {
		r.Seen = Seen{Leaving: true, Absent: true}
		return r
	}
	r.ID = object.ID
	r.Seen = Seen{Marks: object.Marks(), Parts: object.Parts, Leaving: object.Phase == Terminating, PauseMark: object.PauseMark}
	if ownership, _ := owners.OwnershipOf(object, r.Claim, r.NextClaim); ownership != Held {
		return r
	}
	r.Imported = false
	if !object.PauseMark && object.Phase == Ready {
		r.Seen.Version = object.Version
	}
	if slices.Contains(object.Markers, mark.Marker{Owner: owners.Current, Claim: r.NextClaim}.String()) {
		r.Claim, r.NextClaim = r.NextClaim, mark.NewClaim()
	}
	return r
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
