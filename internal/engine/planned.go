package engine

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"terraform-provider-reconcile/internal/diff"
)

// This file answers "what did the plan show?". An update's diff is from state, which a refresh has brought up to date,
// so the plan showed all but what has changed since. A create has no state, and its plan lists what it overwrites.

// Overwrites is what a create's plan has shown that it overwrites or deletes.
type Overwrites struct{ Changes []diff.Change }

// Overwrites returns what a create that has this decision would overwrite or delete of an object that is there already.
func (d Decision) Overwrites() (changes []diff.Change) {
	for _, member := range d.Members {
		changes = append(changes, member.Loses...)
	}
	if d.Members != nil || !d.changesExisting(IntentCreate) {
		return changes
	}
	return losses(d.Changes)
}

func losses(changes []diff.Change) []diff.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c diff.Change) bool { return !c.Overwrites || c.From == "" || c.Bookkeeping })
}

// changesExisting reports whether the decision writes its changes to an object that this apply has not made.
func (d Decision) changesExisting(intent Intent) bool {
	if intent == IntentKeep {
		return d.Action == ActionUpdate || d.Action == ActionAdopt
	}
	takes := d.Action == ActionAdopt || d.Reason == ReasonLeftover
	return takes && d.Ownership != Held
}

// unplanned returns those of an apply's changes that its plan did not show.
func (r Reconciler[S, L]) unplanned(s Situation, request Request[S], object *Object[L]) []diff.Change {
	switch {
	case s.Intent == IntentCreate && request.Overwrites != nil && !r.TakesOver(&object.Observation):
		shown := digestsOf(request.Overwrites.Changes)
		return slices.DeleteFunc(losses(s.Changes), func(c diff.Change) bool { return hasDigest(shown, c) })
	case s.Intent == IntentKeep && request.Applied != nil && !s.Record.Seen.Leaving && !s.Progress.Wrote:
		return s.Record.Seen.undoing(s.Changes, r.Type.Driver.Diff(*request.Applied, object.Live, s.Record.Declared))
	default:
		return nil
	}
}

// undoing returns the changes that undo something which has happened since the object was seen. fromState is how the
// object differs from state now. A new part is left to [Seen.shown], which holds its removal back.
func (s Seen) undoing(changes, fromState []diff.Change) []diff.Change {
	since := map[diff.Change]bool{}
	for _, c := range fromState {
		if c.Part == "" && !c.Bookkeeping && !hasDigest(s.Differences, c) {
			since[subjectOf(c)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c diff.Change) bool { return !since[subjectOf(c)] })
}

// subjectOf is what two changes have in common if they overwrite the same value, or put back the same thing.
func subjectOf(c diff.Change) diff.Change {
	if c.From == "" {
		return diff.Change{To: c.To}
	}
	return diff.Change{Field: c.Field, From: c.From}
}

// shown drops the changes that remove a part which the plan could not have shown.
func (s Seen) shown(changes []diff.Change) []diff.Change {
	parts := make(map[string]bool, len(s.Parts))
	for _, part := range s.Parts {
		parts[part] = true
	}
	return slices.DeleteFunc(changes, func(c diff.Change) bool { return c.Part != "" && !parts[c.Part] })
}

// Saw records how the object differs from the state that a refresh or an apply leaves.
func (s *Seen) Saw(differences []diff.Change) { s.Differences = digestsOf(differences) }

// digestOf stands for a change in private state, where thousands may be kept.
func digestOf(c diff.Change) string {
	sum := sha256.Sum256([]byte(c.Field + "\x00" + c.From + "\x00" + c.To))
	return base64.RawURLEncoding.EncodeToString(sum[:9])
}

func digestsOf(changes []diff.Change) (digests []string) {
	for _, c := range changes {
		digests = append(digests, digestOf(c))
	}
	slices.Sort(digests)
	return digests
}

func hasDigest(digests []string, c diff.Change) bool {
	_, found := slices.BinarySearch(digests, digestOf(c))
	return found
}
