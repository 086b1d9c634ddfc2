package secgroup

import (
	"maps"
	"slices"
	"strings"
)

// Neutron cannot mark a rule, so each set lists the rules that it holds in tags on the group:
//
//	reconcile_rules_held:<set>=<keys of the rules that a set made or adopted>.<keys of those that it only found>
//
// It is a stored format. A set holds whatever any of its tags lists, so an edit adds the new tag before it
// removes the old one.
const (
	holdKeyLength = 8
	// RulesPerTag is how many keys fit in a tag beside the longest name of a set.
	RulesPerTag = 25
)

// holdKey stands for a rule in a tag.
type holdKey string

func holdKeyOf(ruleKey string) holdKey { return holdKey(ruleKey[:min(holdKeyLength, len(ruleKey))]) }

// holds has the rules that a set holds. The value says that a set made or adopted the rule, which then
// goes with its last holder.
type holds map[holdKey]bool

func (h holds) has(key holdKey) bool {
	_, held := h[key]
	return held
}

func (h holds) merge(other holds) {
	for key, made := range other {
		h[key] = h[key] || made
	}
}

func decodeHolds(value string) holds {
	decoded := holds{}
	made, found, _ := strings.Cut(value, ".")
	for i, keys := range []string{found, made} {
		for ; len(keys) >= holdKeyLength; keys = keys[holdKeyLength:] {
			decoded[holdKey(keys[:holdKeyLength])] = i > 0
		}
	}
	return decoded
}

func (h holds) encode(keys []holdKey) string {
	var made, found strings.Builder
	for _, key := range keys {
		if h[key] {
			made.WriteString(string(key))
		} else {
			found.WriteString(string(key))
		}
	}
	return made.String() + "." + found.String()
}

// holdTag is one tag of a set's holds.
type holdTag struct {
	text string
	holds
}

// record makes a set's tags list exactly the wanted holds. It leaves alone the tags that are right, and
// removes each of the others as soon as its holds are written elsewhere, so that few are needed at once.
func (s *tagScript) record(set string, wanted holds) { s.recordBeside(set, wanted, nil) }

// recordBeside is record, but it keeps the tags that leave one of the given rules to the set.
func (s *tagScript) recordBeside(set string, wanted, received holds) {
	key := heldMark.of(set)
	written := holds{}
	var outdated, short []holdTag
	for _, text := range slices.Sorted(slices.Values(key.tagsOf(s.tags, always))) {
		value, _ := key.cut(text)
		tag := holdTag{text, decodeHolds(value)}
		if !tag.fits(wanted, written) {
			outdated = append(outdated, tag)
			continue
		}
		if written.merge(tag.holds); len(tag.holds) < RulesPerTag {
			short = append(short, tag)
		}
	}
	for _, text := range handedOverMark.of(set).tagsOf(s.tags, always) {
		value, _ := handedOverMark.of(set).cut(text)
		if left := decodeHolds(value); !slices.ContainsFunc(slices.Collect(maps.Keys(left)), received.has) {
			outdated = append(outdated, holdTag{text, left})
		}
	}
	if len(written) < len(wanted) {
		for _, tag := range short {
			maps.DeleteFunc(written, func(key holdKey, _ bool) bool { return tag.has(key) })
		}
		outdated = append(outdated, short...)
	}

	var added []string
	removeReplaced := func() {
		for _, tag := range outdated {
			if !slices.Contains(added, tag.text) && tag.replaced(wanted, written) {
				s.remove(tag.text)
			}
		}
	}
	removeReplaced()
	for keys := range slices.Chunk(unwritten(outdated, wanted, written), RulesPerTag) {
		added = append(added, key.tag(wanted.encode(keys)))
		s.add(added[len(added)-1])
		for _, key := range keys {
			written[key] = wanted[key]
		}
		removeReplaced()
	}
}

// dropHandovers removes the tags that leave nothing to a set but rules that are gone.
func (s *tagScript) dropHandovers(gone []LiveRule) {
	for _, text := range slices.Clone(s.tags) {
		if _, ok := setOfTag(text, handedOverMark); !ok {
			continue
		}
		_, value, _ := strings.Cut(text, "=")
		left := decodeHolds(value)
		for _, found := range gone {
			delete(left, found.hold())
		}
		if len(left) == 0 {
			s.remove(text)
		}
	}
}

// fits reports whether the tag lists only holds that are wanted, and that no other tag has.
func (t holdTag) fits(wanted, written holds) bool {
	for key, made := range t.holds {
		if !wanted.has(key) || wanted[key] != made || written.has(key) {
			return false
		}
	}
	return len(t.holds) > 0
}

func (t holdTag) replaced(wanted, written holds) bool {
	for key := range t.holds {
		if wanted.has(key) && !written.has(key) {
			return false
		}
	}
	return true
}

// unwritten lists the holds that need a tag, in the order of the tags that they replace.
func unwritten(outdated []holdTag, wanted, written holds) []holdKey {
	var keys []holdKey
	listed := maps.Clone(written)
	for _, tag := range append(slices.Clone(outdated), holdTag{holds: wanted}) {
		for _, key := range slices.Sorted(maps.Keys(tag.holds)) {
			if wanted.has(key) && !listed.has(key) {
				keys, listed[key] = append(keys, key), true
			}
		}
	}
	return keys
}
