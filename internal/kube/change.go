package kube

import "terraform-provider-reconcile/internal/engine"

// Differs returns the change of a field, if there is one. Filling in an empty field that can be updated overwrites nothing.
func Differs(change func(field, from, to string) engine.Change, field, from, to string) []engine.Change {
	if from == to {
		return nil
	}
	found := change(field, from, to)
	found.Overwrites = found.Immutable || from != ""
	return []engine.Change{found}
}
