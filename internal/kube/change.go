package kube

import "terraform-provider-reconcile/internal/diff"

// Differs returns the change of a field, if there is one. Filling in an empty field that can be updated overwrites nothing.
func Differs(change func(field, from, to string) diff.Change, field, from, to string) []diff.Change {
	if from == to {
		return nil
	}
	found := change(field, from, to)
	found.Overwrites = found.Immutable || from != ""
	return []diff.Change{found}
}
