package provider_test

import (
	"slices"

	"terraform-provider-reconcile/internal/testing/acctest"
)

// handChange is something that a person does to an object behind the provider's back.
type handChange string

const (
	handFill   handChange = "change by hand"
	handRemove handChange = "delete by hand"
	handTrim   handChange = "delete a part by hand"
	handPlant  handChange = "create by hand"
)

type meddling struct {
	thing  *thing
	change handChange
}

// commonPart is a rule or a record set that no change of content touches, and so no plan of one shows.
type commonPart struct {
	remove  func()
	present func() bool
}

func (w *walk) commonPartOf(s subject, object acctest.Object) *commonPart {
	if records, ok := object.(*zoneRecords); ok {
		return &commonPart{
			remove:  func() { records.remove(commonRecord) },
			present: func() bool { return records.sets()[commonRecord].Name != "" },
		}
	}
	if s.name != "security_group_rules" {
		return nil
	}
	neutron := acctest.NeutronOf(w.t, w.env)
	ssh := func() []acctest.Rule {
		return slices.DeleteFunc(neutron.Group(object.ImportID()).Rules, func(rule acctest.Rule) bool { return rule.Min == nil || *rule.Min != commonPort })
	}
	return &commonPart{remove: func() { neutron.DeleteRules(ssh()...) }, present: func() bool { return len(ssh()) > 0 }}
}

// allows reports whether a change by hand can be made to a block's object, and would be one.
func (b block) allows(change handChange) bool {
	if b.byHand == nil || b.bystander {
		return false
	}
	// A team's own thing has others within it.
	switch change {
	case handFill:
		return b.seen.Content == b.content
	case handRemove:
		return whole(b.seen) && b.team == nil
	case handTrim:
		return whole(b.seen) && b.part != nil
	default:
		return !b.exists() && b.team == nil
	}
}

func (w *walk) meddle(m *team, how meddling) {
	if how.thing == nil {
		return
	}
	b, _ := m.config.blockFor(how.thing)
	switch how.change {
	case handFill:
		b.byHand.Fill(opposite(b.content))
	case handRemove:
		b.byHand.Remove()
	case handTrim:
		b.part.remove()
	case handPlant:
		b.byHand.Plant(opposite(b.content), "")
	}
	m.unrefreshed = true
	delete(m.converged, b.label)
	for _, x := range w.things {
		if x == b.thing || x.parent == b.thing {
			x.seen = x.inspect()
		}
	}
	w.edited(m, string(how.change), b)
}

// pickMeddling chooses a change that the next plan will not know of, and has that plan write to the same object.
func (w *walk) pickMeddling(m *team) meddling {
	var possible []meddling
	for _, b := range m.config.blocks {
		changes := []handChange{handFill, handRemove, handTrim}
		if _, inState := w.entryOf(m, b); !inState {
			changes = []handChange{handPlant}
		} else if !w.holds(m, b) {
			continue
		}
		for _, change := range changes {
			if b.allows(change) {
				possible = append(possible, meddling{b.thing, change})
			}
		}
	}
	if len(possible) == 0 {
		return meddling{}
	}
	how := pick(w, possible)
	b := m.config.edit(how.thing)
	b.touched = !m.applied.touches(how.thing)
	if how.change == handPlant && w.chance(50) {
		b.ifExists = "adopt"
	}
	return how
}

func (c configuration) touches(x *thing) bool {
	b, _ := c.blockFor(x)
	return b.touched
}
