package privatedns

import (
	"cmp"
	"maps"
	"slices"

	"terraform-provider-reconcile/internal/engine"
)

// findOwnCollection works out which collection is the resource's, and whether it holds it.
func (p *CollectionPlan) findOwnCollection() {
	if p.ID.Name == "" {
		p.ID.Name = cmp.Or(p.predecessor(), p.Claim)
		p.takenOver = p.collections[p.ID.Name]
		return
	}
	c := p.collections[p.ID.Name]
	if c == nil || !c.hasMark && !p.Imported {
		return
	}
	switch d := p.decideCollection(p.Intent, p.Policy, c); {
	case d.Action == engine.ActionAdopt:
		p.takenOver = c
	case d.Ownership != engine.Held:
		p.lost = c
	}
}

// decideCollection puts a whole collection through the lifecycle table.
func (p *CollectionPlan) decideCollection(intent engine.Intent, policy engine.Policy, c *foundCollection) engine.Decision {
	s := engine.Situation{
		Intent: intent, Policy: policy, Owners: p.owners(), Object: c.observation(), Record: engine.Record{Claim: p.Claim, Imported: p.Imported},
	}
	for _, key := range c.members {
		if want, ok := p.Want[key]; ok {
			s.Changes = append(s.Changes, p.members.Type.Driver.Diff(want, p.sets[key].Live, nil)...)
		}
	}
	return engine.Decide(s)
}

// predecessor returns the collection that a new resource goes on with. Unless the user or this run says that
// it was left unfinished, the configuration must list all of it: a few shared names may only be moving.
func (p *CollectionPlan) predecessor() string {
	view, partial, unrelated := p.service.view(p.ID.Zone), "", ""
	for _, name := range slices.Sorted(maps.Keys(p.collections)) {
		c, policy, left := p.collections[name], p.Policy, view.left.Load(name)
		policy.Resume = policy.Resume || left != nil
		listed := len(slices.DeleteFunc(slices.Clone(c.members), func(key string) bool { _, ok := p.Want[key]; return !ok }))
		whole := listed == len(c.members) && (!c.unmarked && !c.inherited || c.keys == digestOf(p.Want))
		related := listed > 0 || c.hasMark && c.anchoredIn(p.Want)
		switch d := p.decideCollection(p.Intent, policy, c); {
		case d.Ownership == engine.Held:
			return name
		case d.Action != engine.ActionAdopt || view.applied.Load(name):
		case whole && related:
			return name
		case policy.Resume && related:
			partial = name
		case len(left) > 0:
			unrelated = name
		}
	}
	return cmp.Or(partial, unrelated)
}

// findNeighbours notes what the zone's other collections mean for this one.
func (p *CollectionPlan) findNeighbours() {
	view := p.service.view(p.ID.Zone)
	for _, name := range slices.Sorted(maps.Keys(p.collections)) {
		c := p.collections[name]
		if name == p.ID.Name {
			continue
		}
		if c.deletes {
			p.otherDeleter = name
		}
		if c.unmarked {
			p.otherAdopter = name
		}
		// The view knows which record sets a collection has adopted only if this run began it.
		if !view.begun.Load(name) {
			ownership, _ := p.owners().OwnershipOf(c.observation())
			p.mayShare[engine.Unmarked] = p.mayShare[engine.Unmarked] || c.unmarked
			p.mayShare[engine.SameOwner] = p.mayShare[engine.SameOwner] || c.inherited && ownership != engine.Foreign
		}
	}
}

// TakesOver reports whether the plan goes on with a collection that another resource has held.
func (p *CollectionPlan) TakesOver() bool { return p.takenOver != nil }

// Neighbours returns the zone's other collections.
func (p *CollectionPlan) Neighbours() []CollectionID {
	var ids []CollectionID
	for _, name := range slices.Sorted(maps.Keys(p.collections)) {
		if name != p.ID.Name {
			ids = append(ids, CollectionID{p.ID.Zone, name})
		}
	}
	return ids
}
