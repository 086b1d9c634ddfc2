package engine

import (
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/mark"
)

// Owners is who this provider is, and whom it may take over from.
type Owners struct {
	Current  string
	Previous []string
}

// Ownership is whose an object is. Later values are further from ours.
type Ownership int

const (
	// Absent objects do not exist.
	Absent Ownership = iota
	// Unmarked objects carry nobody's mark.
	Unmarked
	// Held objects carry our owner and this resource's claim.
	Held
	// SameOwner objects carry our owner, with another claim or none.
	SameOwner
	// PreviousOwner objects carry the mark of an owner that we may take over from.
	PreviousOwner
	// Foreign objects carry another owner's mark.
	Foreign
	// Malformed objects carry a marker that cannot be read.
	Malformed
)

func (s Ownership) String() string {
	return [...]string{"absent", "unmarked", "held", "same owner", "previous owner", "foreign", "malformed"}[s]
}

// OwnershipOf returns an object's ownership for a resource that has the given claims, and the owner that
// decides it. Of several marks, the one furthest from ours decides.
func (o Owners) OwnershipOf(object *Observation, claims ...string) (Ownership, string) {
	if object == nil {
		return Absent, ""
	}
	ownership, owner := Unmarked, ""
	weigh := func(s Ownership, name string) {
		if s > ownership {
			ownership, owner = s, name
		}
	}
	for _, text := range object.markers() {
		switch marker, ok := mark.Parse(text); {
		case !ok:
			weigh(Malformed, text)
		case marker.Owner != o.Current:
			weigh(o.other(marker.Owner), marker.Owner)
		case marker.Claim != "" && slices.Contains(claims, marker.Claim):
			weigh(Held, marker.Owner)
		default:
			weigh(SameOwner, marker.Owner)
		}
	}
	for _, tool := range object.Tools {
		weigh(o.other(tool), tool)
	}
	return ownership, owner
}

func (o Owners) other(name string) Ownership {
	if slices.ContainsFunc(o.Previous, func(previous string) bool { return strings.EqualFold(previous, name) }) {
		return PreviousOwner
	}
	return Foreign
}

// MarkerOn returns the object's marker with one of the claims, or else its first that names our owner, if any.
func (o Owners) MarkerOn(object *Observation, claims ...string) (found mark.Marker) {
	for _, text := range slices.Backward(object.Markers) {
		if marker, ok := mark.Parse(text); ok && marker.Owner == o.Current {
			if found = marker; marker.Claim != "" && slices.Contains(claims, marker.Claim) {
				break
			}
		}
	}
	return found
}
