package provider_test

import (
	"slices"
)

// edit makes a few changes. With onlyWrites they delete nothing, since a delete goes by the timeout in state.
func (w *walk) edit(m *team, onlyWrites bool) {
	if m.unfinished && w.chance(15) {
		m.config = m.applied.clone()
		w.note("%s: revert to %v", m.name, m.config.blocks)
		w.figures.add("edits: revert", 1)
		return
	}
	kinds := []string{"add", "add", "add", "change", "change", "change by hand", "delete by hand"}
	if !onlyWrites {
		kinds = append(kinds, "remove", "remove", "rename", "move")
	}
	for range 2 + w.random.IntN(4) {
		if kind := pick(w, kinds); kind == "add" || len(m.config.blocks) < 2 {
			w.add(m)
		} else {
			w.alter(m, kind, &m.config.blocks[w.random.IntN(len(m.config.blocks))])
		}
	}
}

func (w *walk) add(m *team) {
	free := slices.DeleteFunc(slices.Clone(w.things), func(x *thing) bool {
		_, has := m.config.blockFor(x)
		reserved := x.team != nil && x.team != m
		return has || reserved || x.isForeignTo(m)
	})
	if len(free) == 0 {
		return
	}
	x := pick(w, free)
	if x.bystander {
		x = pick(w, free)
	}
	// What a parent's destroy does about the objects that were let go within it is for the drivers' tests.
	if w.declare(m, x); x.team == nil && !x.bystander && w.chance(20) {
		b := &m.config.blocks[len(m.config.blocks)-1]
		b.onDestroy = pick(w, []string{"keep", "detach"})
		w.edited(m, "set on_destroy", *b)
	}
}

func (w *walk) alter(m *team, kind string, b *block) {
	was := *b
	switch kind {
	case "change":
		b.content = opposite(b.content)
		was = *b
	case "change by hand", "delete by hand":
		change := handChange(kind)
		if m.converged[b.label] == *b && b.allows(change) {
			w.meddle(m, meddling{b.thing, change})
		}
		return
	case "remove":
		m.config.remove(func(b block) bool { return b == was })
	case "rename", "move":
		b.label = w.newLabel(b.thing)
		if kind == "move" {
			m.config.moves = append(m.config.moves, [2]string{was.label, b.label})
		}
		defer w.note("    as %s", b.label)
	}
	w.edited(m, kind, was)
}

// addMoved makes a move of a rename. The label is new, since two moved blocks may not lead to one.
func (w *walk) addMoved(m *team, b *block) {
	if former := w.formerLabels(m, *b); len(former) > 0 {
		b.label = w.newLabel(b.thing)
		m.config.moves = append(m.config.moves, [2]string{m.config.current(former[0]), b.label})
		w.edited(m, "add a moved block for", *b)
	}
}

// dropRefused does what a refusal would advise about renames, and about the objects that are not the team's to take.
func (w *walk) dropRefused(m *team) {
	m.config.remove(func(b block) bool {
		// A create and a release of one object in one run end well in only one order.
		released := slices.ContainsFunc(w.formerLabels(m, b), func(label string) bool { return m.state[label].OnDestroy != "delete" || b.adopting })
		refused := released || b.isForeignTo(m)
		if refused {
			w.note("%s: give up %v", m.name, b)
		}
		return refused
	})
	for i := range m.config.blocks {
		b := &m.config.blocks[i]
		if _, inState := w.entryOf(m, *b); !inState && !b.bystander {
			w.addMoved(m, b)
		}
		// A zone file's adoption that was cut may have left some of its record sets nobody's.
		halfAdopted := b.adopting && b.typeName == zoneFileType
		unowned := b.owner() == "" || halfAdopted
		if b.exists() && unowned && !b.bystander {
			if b.adopting = true; b.ifExists == "" {
				b.ifExists = "adopt"
				w.edited(m, "adopt", *b)
			}
		}
	}
}

// replaceable returns the label of a resource for -replace, if there is one that holds its object.
func (w *walk) replaceable(m *team) string {
	blocks := slices.DeleteFunc(slices.Clone(m.config.blocks), func(b block) bool {
		return m.converged[b.label] != b || b.bystander || b.onDestroy != ""
	})
	if len(blocks) == 0 {
		return ""
	}
	return pick(w, blocks).label
}
