package inventory

import (
	"cmp"
	"slices"
	"strings"
)

// object is one marker on one object. Its claim is empty if the marker was written by hand.
type object struct{ typeName, id, name, claim string }

func sorted(objects []object) []object {
	slices.SortFunc(objects, func(a, b object) int {
		return cmp.Or(cmp.Compare(a.typeName, b.typeName), cmp.Compare(a.id, b.id), cmp.Compare(a.claim, b.claim))
	})
	return slices.Compact(objects)
}

// orphans returns the objects that none of the IDs and claims stands for.
func orphans(objects []object, ids, claims []string) []object {
	// Azure ignores the case of IDs, and on no backend does case alone tell two objects apart.
	knownIDs, knownClaims := map[string]bool{}, map[string]bool{}
	for _, id := range ids {
		knownIDs[strings.ToLower(id)] = true
	}
	for _, claim := range claims {
		knownClaims[claim] = true
	}
	// A resource that writes many objects, such as a zone's records, marks each with its own claim. An object of
	// the resource's own type with that claim is a copy.
	holderType := map[string]string{}
	for _, o := range objects {
		if o.claim != "" && knownIDs[strings.ToLower(o.id)] {
			holderType[o.claim] = o.typeName
		}
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o object) bool {
		holder, held := holderType[o.claim]
		return knownIDs[strings.ToLower(o.id)] || knownClaims[o.claim] || held && holder != o.typeName
	})
}
