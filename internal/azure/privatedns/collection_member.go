package privatedns

import (
	"context"
	"strings"

	"terraform-provider-reconcile/internal/engine"
)

type (
	member = engine.Member[RecordSetSpec, RecordSet]
	group  = engine.Group[RecordSetSpec, RecordSet]
)

// memberDriver is the record sets' driver as one collection sees them.
type memberDriver struct {
	recordSetDriver
	plan *CollectionPlan
}

func (d memberDriver) Observe(ctx context.Context, query engine.Query[RecordSetSpec]) (*engine.Object[RecordSet], error) {
	set, err := d.recordSetDriver.Observe(ctx, query)
	if set == nil {
		return nil, err
	}
	return d.plan.present(set), nil
}

func (d memberDriver) Delete(ctx context.Context, write engine.Write[RecordSetSpec, RecordSet]) (engine.Reply[RecordSet], error) {
	return d.deleteRecordSet(ctx, write.Spec.RecordSetID, write.Object.Version, d.plan.Claim)
}

// Amend implements [engine.Amender]. There is no marker to take off a set that was adopted without one.
func (d memberDriver) Amend(_ engine.Situation, decision engine.Decision, set *engine.Object[RecordSet]) engine.Decision {
	if decision.Action == engine.ActionRelease && set.Live.borrowed && set.Live.marks == "" {
		return decision.With(engine.ActionNothing, "")
	}
	return decision
}

// present returns a record set with the marker of whoever holds it, so that the lifecycle table can decide on it.
func (p *CollectionPlan) present(set *engine.Object[RecordSet]) *engine.Object[RecordSet] {
	key, marks := set.Live.ID.Key(), strings.Join(set.Marks(), ",")
	cameWith, adopted := p.adopted[key]
	// Without a marker, only its values say that it is still the set that was listed.
	adopted = adopted && cameWith == marks &&
		(marks != "" || set == p.sets[key] || p.isAs(RecordSetSpec{RecordSetID: set.Live.ID, TTL: set.Live.TTL, Records: set.Live.Records}))
	shown := *set
	switch {
	case p.lost != nil && (adopted || collectionOf(&set.Observation) == p.ID.Name):
		// The claim of the resource that began the collection is its name, which would pass for ours.
		shown.Markers = []string{strings.TrimSuffix(p.lost.holder, "."+p.ID.Name)}
	case adopted || marks == "" && p.condemned[key] && set.Version == p.sets[key].Version:
		shown.Markers = []string{p.memberMarker()}
		shown.Live.borrowed, shown.Live.marks = true, marks
		// The resource that deletes what is unlisted must be able to tell that this is not.
		shown.Incomplete = marks == "" && p.otherDeleter != ""
	default:
		return set
	}
	return &shown
}

// adoptsWithoutWrite reports whether the collection's mark can stand for the member's marker. A set that is or may be
// another collection's is always written, or both would hold it.
func (p *CollectionPlan) adoptsWithoutWrite(m *member) bool {
	d := m.Decision
	if d.Action != engine.ActionAdopt || len(d.Changes) > 0 || d.Reason == engine.ReasonRestore || p.mayShare[d.Ownership] {
		return false
	}
	return d.Ownership == engine.Unmarked && p.otherDeleter == "" || d.Ownership == engine.SameOwner && collectionOf(m.Object.Observed()) == ""
}

// resumesAdoptionOf reports whether the collection that is taken over had adopted the member without a write. Its mark
// must go on saying so until the member is written, or a run that is cut short would leave that nobody's.
func (p *CollectionPlan) resumesAdoptionOf(m *member) bool {
	d := m.Decision
	return p.resumesAdoption && p.takenOver.unmarked && !p.mayShare[engine.Unmarked] &&
		d.Action == engine.ActionAdopt && d.Ownership == engine.Unmarked && d.Reason != engine.ReasonRestore
}
