package provider_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/testing/acctest"
)

// block is one resource of a configuration.
type block struct {
	*thing
	label               string
	content             acctest.Content
	ifExists, onDestroy string
}

func (b block) address() string { return b.typeName + "." + b.label }

func (b block) String() string {
	return strings.Join(strings.Fields(fmt.Sprint(b.label, " = ", b.name, " ", b.content, " ", b.ifExists, " ", b.onDestroy)), " ")
}

type configuration struct {
	blocks []block
	// moves holds the labels of each moved block, oldest first.
	moves [][2]string
}

func (c configuration) clone() configuration {
	return configuration{blocks: slices.Clone(c.blocks), moves: slices.Clone(c.moves)}
}

func (c configuration) find(match func(block) bool) (block, bool) {
	if at := slices.IndexFunc(c.blocks, match); at >= 0 {
		return c.blocks[at], true
	}
	return block{}, false
}

func (c configuration) blockFor(x *thing) (block, bool) {
	return c.find(func(b block) bool { return b.thing == x })
}

// current follows a label through the moved blocks.
func (c configuration) current(label string) string {
	for _, move := range c.moves {
		if move[0] == label {
			label = move[1]
		}
	}
	return label
}

// remove drops the blocks that match, and those within an object that then has no block.
func (c *configuration) remove(match func(block) bool) {
	c.blocks = slices.DeleteFunc(c.blocks, match)
	kept := c.clone()
	c.blocks = slices.DeleteFunc(c.blocks, func(b block) bool {
		_, has := kept.blockFor(b.parent)
		return b.parent != nil && !has
	})
}

// hcl writes a team's configuration. With brief, whatever has work to do gets little time for it.
func (w *walk) hcl(m *team, brief bool) []string {
	var text []string
	for _, b := range m.config.blocks {
		lines := []string{b.arguments(b.content)}
		if parent, nested := m.config.blockFor(b.parent); nested {
			literal := regexp.MustCompile(b.parentArgument + `\s*=\s*"[^"]*"`)
			lines[0] = literal.ReplaceAllString(lines[0], b.parentArgument+" = "+parent.address()+".id")
		}
		if b.ifExists != "" {
			lines = append(lines, fmt.Sprintf("if_exists = %q", b.ifExists))
		}
		if b.onDestroy != "" {
			lines = append(lines, fmt.Sprintf("on_destroy = %q", b.onDestroy))
		}
		if brief && m.converged[b.label] != b {
			lines = append(lines, "timeouts {\ncreate = \"3s\"\nupdate = \"3s\"\n}")
		}
		text = append(text, acctest.ResourceBlock(b.typeName, b.label, lines...))
	}
	for _, move := range m.config.moves {
		text = append(text, fmt.Sprintf("moved {\nfrom = %s.%s\nto = %[1]s.%[3]s\n}", w.labels[move[0]].typeName, move[0], move[1]))
	}
	return text
}

func (w *walk) newLabel(x *thing) string {
	label := fmt.Sprint("r", len(w.labels))
	w.labels[label] = x
	return label
}

func (w *walk) newBlock(x *thing) block {
	return block{thing: x, label: w.newLabel(x), content: pick(w, []acctest.Content{first, second})}
}

// declare gives a thing a block, and its parent too, unless they have one.
func (w *walk) declare(m *team, x *thing) {
	if _, has := m.config.blockFor(x); has {
		return
	}
	if x.parent != nil {
		w.declare(m, x.parent)
	}
	b := w.newBlock(x)
	if x.bystander {
		b.ifExists = "use"
	}
	m.config.blocks = append(m.config.blocks, b)
	w.edited(m, "add", b)
}

func (w *walk) edited(m *team, kind string, b block) {
	w.note("%s: %s %v", m.name, kind, b)
	w.figures.add("edits: "+kind, 1)
}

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
		return has || x.team != nil && x.team != m || x.owner() != "" && x.owner() != m.owner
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
	other := map[acctest.Content]acctest.Content{first: second, second: first}[b.content]
	switch kind {
	case "change":
		b.content = other
		was = *b
	case "change by hand", "delete by hand":
		switch {
		case b.byHand == nil || b.bystander || m.converged[b.label] != *b:
			return
		case kind == "change by hand":
			b.byHand.Fill(other)
		case b.team != nil:
			// The backend refuses while there is something within it.
			return
		default:
			b.byHand.Remove()
		}
		delete(m.converged, b.label)
		for _, x := range w.things {
			if x == b.thing || x.parent == b.thing {
				x.seen = x.inspect()
			}
		}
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

// formerLabels are those of the state's entries for a block's object that no moved block leads to it.
func (w *walk) formerLabels(m *team, b block) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.state)), func(label string) bool {
		return w.labels[label] != b.thing || m.config.current(label) == b.label
	})
}

// entryOf returns what the state has for a block, after the moves.
func (w *walk) entryOf(m *team, b block) (stateEntry, bool) {
	for label, entry := range m.state {
		if m.config.current(label) == b.label {
			return entry, true
		}
	}
	return stateEntry{}, false
}

// addMoved makes a move of a rename. The label is new, since two moved blocks may not lead to one.
func (w *walk) addMoved(m *team, b *block) {
	if former := w.formerLabels(m, *b); len(former) > 0 {
		b.label = w.newLabel(b.thing)
		m.config.moves = append(m.config.moves, [2]string{m.config.current(former[0]), b.label})
		w.edited(m, "add a moved block for", *b)
	}
}

// runRename runs a configuration that has a rename without a moved block, if it has one.
func (w *walk) runRename(m *team) {
	renamed, found := m.config.find(func(b block) bool {
		_, inState := w.entryOf(m, b)
		return !inState && b.ifExists == "" && slices.ContainsFunc(w.formerLabels(m, b), func(label string) bool {
			return m.state[label].OnDestroy == "delete" && m.converged[label].thing != nil
		})
	})
	// Without strict the apply goes ahead, and the create is refused only if it comes before the delete.
	if found && m.strict {
		w.run(m, run{refuses: renamed})
	}
}

// dropRefused does what a refusal would advise about the objects that are not the team's to take.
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
		if b.exists() && (b.owner() == "" || b.adopting && b.typeName == zoneFileType) && !b.bystander {
			if b.adopting = true; b.ifExists == "" {
				b.ifExists = "adopt"
				w.edited(m, "adopt", *b)
			}
		}
	}
}

// provokeRefusal runs the configuration with one more block, for an object that it may not have.
func (w *walk) provokeRefusal(m *team) {
	candidates := slices.DeleteFunc(slices.Clone(w.things), func(x *thing) bool {
		b, declared := m.config.blockFor(x)
		if declared {
			return b.ifExists == "use"
		}
		inState := w.inState(m, x)
		return inState || x.doomed || x.parent != nil || !x.exists() || x.owner() == m.owner
	})
	if len(candidates) == 0 {
		return
	}
	b := w.newBlock(pick(w, candidates))
	kind := "name what is not ours"
	if _, declared := m.config.blockFor(b.thing); declared {
		kind = "duplicate"
	}
	// Not even an adoption takes what another resource or another owner holds.
	if (kind == "duplicate" || b.owner() != "") && w.chance(40) {
		b.ifExists = "adopt"
	}
	m.config.blocks = append(m.config.blocks, b)
	w.edited(m, kind, b)
	w.run(m, run{refuses: b, resume: w.chance(50)})
	m.config.remove(func(other block) bool { return other == b })
	w.note("%s: remove %v again", m.name, b)
	w.dropRefused(m)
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
