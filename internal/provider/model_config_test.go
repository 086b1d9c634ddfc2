package provider_test

import (
	"fmt"
	"maps"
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
	// parentID, if set, takes the place of its zone's or its group's.
	parentID string
	// touched sets a timeout, so that to flip it is an update which shows no change to the object.
	touched bool
}

func (b block) address() string { return b.typeName + "." + b.label }

func (b block) String() string {
	return strings.Join(strings.Fields(fmt.Sprint(b.label, " = ", b.name, " ", b.content, " ", b.ifExists, " ", b.onDestroy, " ", b.parentID)), " ")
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

func (c configuration) labelled(label string) (block, bool) {
	return c.find(func(b block) bool { return b.label == label })
}

// edit returns a thing's block, which must be there, to be changed.
func (c configuration) edit(x *thing) *block {
	return &c.blocks[slices.IndexFunc(c.blocks, func(b block) bool { return b.thing == x })]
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

// holds reports whether a block's entry in state has the claim that is on its object, and is to stay.
func (w *walk) holds(m *team, b block) bool {
	entry, inState := w.entryOf(m, b)
	return inState && !entry.tainted && b.seen.Marker == m.owner+"."+entry.Claim
}

// inState reports whether an entry of a team's state names a thing.
func (w *walk) inState(m *team, x *thing) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(m.state)), func(label string) bool { return w.labels[label] == x })
}
