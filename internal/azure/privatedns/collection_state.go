package privatedns

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
)

// holding returns what the resource holds as the members now are.
func (p *CollectionPlan) holding() (held []string, adopted map[string]string) {
	adopted = map[string]string{}
	note := func(key string, set *engine.Object[RecordSet], d engine.Decision) {
		ownership, _ := p.owners().OwnershipOf(set.Observed(), p.ID.Name)
		regains := p.held[key] && set != nil && (d.Action == engine.ActionAdopt || d.Paused())
		if p.condemned[key] || !regains && (ownership != engine.Held || p.lost != nil) {
			return
		}
		if held = append(held, key); set.Live.borrowed {
			adopted[key] = set.Live.marks
		}
	}
	for _, m := range slices.Concat(p.wanted, p.removed) {
		note(m.Request.Spec.Key(), m.Object, m.Decision)
	}
	for _, key := range p.deferred {
		note(key, p.present(p.sets[key]), engine.Decision{})
	}
	return held, adopted
}

// State returns the collection as it was listed, with what an apply has done to it since.
func (p *CollectionPlan) State() CollectionState {
	held, adopted := p.holding()
	state := CollectionState{
		ID: p.ID, Holding: Holding{Held: held, Adopted: map[string][]string{}, Imported: p.Imported}, Sets: make(map[string]*RecordSet, len(p.wanted)),
		Owner: p.owners().Current, Managed: p.lost == nil && !p.Imported, Ready: true,
	}
	for _, key := range slices.Sorted(maps.Keys(adopted)) {
		state.Adopted[adopted[key]] = append(state.Adopted[adopted[key]], key)
	}
	if p.lost != nil {
		_, state.Owner = p.owners().OwnershipOf(p.lost.observation())
	}
	for _, m := range p.wanted {
		p.showWanted(&state, m)
	}
	toDelete := slices.Clone(p.deferred)
	for _, m := range p.removed {
		if m.Object != nil && m.Decision.Action != engine.ActionNothing {
			toDelete = append(toDelete, m.Request.Spec.Key())
		}
	}
	reported := p.unlisted
	if p.Policy.Paused {
		reported, toDelete = slices.Concat(reported, toDelete), nil
	}
	for _, key := range toDelete {
		state.Sets[key], state.Extra = &p.sets[key].Live, append(state.Extra, key)
	}
	for _, key := range reported {
		state.Drift = append(state.Drift, p.unlistedLine(key))
	}
	markDue := p.lost == nil && marksOn(p.soa)[p.ID.Name] != p.wantedMark(adopted)
	state.Pending = !p.Policy.Paused && (state.Pending || markDue || p.Imported || len(toDelete) > 0)
	return state
}

func (p *CollectionPlan) showWanted(state *CollectionState, m *member) {
	key, d := m.Request.Spec.Key(), m.Decision
	leftAlone := d.Action == engine.ActionNothing
	state.Pending, state.Ready = state.Pending || !leftAlone, state.Ready && m.Object != nil
	switch {
	case m.Object == nil && !leftAlone:
	case m.Object == nil:
		state.Sets[key], state.Drift = nil, append(state.Drift, key+": missing")
	case p.Imported || !leftAlone && len(d.Changes) > 0:
		state.Sets[key] = &m.Object.Live
	default:
		if state.Sets[key] = nil; len(d.Changes) > 0 {
			state.Drift = append(state.Drift, changesLine(key, d.Changes))
		}
	}
}

func changesLine(key string, changes []diff.Change) string {
	return key + ": " + strings.Join(diff.Describe(changes), "; ")
}

func (p *CollectionPlan) unlistedLine(key string) string {
	live := p.sets[key].Live
	values := strings.Join(live.ID.Type.Meanings(live.Records), " ")
	if live.ID.Type == TXT {
		values = fmt.Sprintf("%q", live.Records)
	}
	line := fmt.Sprintf("%s: %s, is %d %s", key, NotListed, live.TTL, values)
	if p.otherAdopter != "" && len(p.sets[key].Markers) == 0 {
		line += ", and may have been adopted by " + p.collections[p.otherAdopter].holder
	}
	return line
}
