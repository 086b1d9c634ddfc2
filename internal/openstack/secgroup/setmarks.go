package secgroup

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The keys of a rule set's tags. A named set's have ":<name>" after them.
const (
	rulesMark markKey = "reconcile_rules_owner"
	// unfinishedMark stands in for rulesMark until a new set's first apply is over. Only by it can a run tell
	// what a dead run left from another state's finished set.
	unfinishedMark markKey = "reconcile_rules_unfinished"
	// sharedMark repeats the marker of an unnamed set that is not exclusive, and exclusiveMark that of a named set that is.
	sharedMark    markKey = "reconcile_rules_shared"
	exclusiveMark markKey = "reconcile_rules_exclusive"
	heldMark      markKey = "reconcile_rules_held"
	countMark     markKey = "reconcile_rules_count"
	// handedOverMark is written by another set, and lists rules that it made and has left to this one.
	handedOverMark markKey = "reconcile_rules_heir"
	// recordedMark says that the unnamed set's tags list every rule that it holds, as a named set's always do.
	recordedMark markKey = "reconcile_rules_recorded"
)

var setKeys = []markKey{rulesMark, unfinishedMark, sharedMark, exclusiveMark, heldMark, countMark, handedOverMark, recordedMark}

// of returns the key for a set of the given name.
func (k markKey) of(set string) markKey {
	if set == "" {
		return k
	}
	return k + ":" + markKey(set)
}

// setOfTag returns the name of the set whose tag this is, if it has one of the keys.
func setOfTag(tag string, keys ...markKey) (set string, ok bool) {
	key, _, _ := strings.Cut(strings.ToLower(tag), "=")
	key, set, _ = strings.Cut(strings.TrimSpace(key), ":")
	return set, slices.Contains(keys, markKey(key))
}

// splitTags returns a set's tags and the rest, each sorted.
func splitTags(tags []string, name string) (ofSet, rest []string) {
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		if set, ok := setOfTag(tag, setKeys...); ok && set == name {
			ofSet = append(ofSet, tag)
		} else {
			rest = append(rest, tag)
		}
	}
	return ofSet, rest
}

const longestSetName = 32

var setName = regexp.MustCompile(`^[a-z0-9]([a-z0-9_-]*[a-z0-9])?$`)

// CheckSetName reports why a rule set cannot have a name.
func CheckSetName(name string) error {
	if len(name) > longestSetName || !setName.MatchString(name) {
		return fmt.Errorf("%q is not a name of up to %d lower-case letters, digits, and inner hyphens and underscores", name, longestSetName)
	}
	return nil
}

// setMarks is what a group's tags say of one rule set.
type setMarks struct {
	name                  string
	markers               []string
	unfinished, exclusive bool
	// recorded says that holds is complete. It is not for an unnamed set that is exclusive, which may be far
	// larger than tags can list, or that an earlier release wrote. Such a set lists only the rules that
	// another set would otherwise delete.
	recorded bool
	holds    holds
	// received has the rules that were left to the set, even those that it has let go of since.
	received holds
	// counted says that the set has countMark, and miscounted that its list has another length.
	counted, miscounted bool
	// lostList says that tags of the list are missing.
	lostList bool
}

func (m setMarks) marked() bool { return len(m.markers) > 0 }

// String names the set and its owner.
func (m setMarks) String() string {
	text := "the set with no name"
	if m.name != "" {
		text = fmt.Sprintf("the set %q", m.name)
	}
	if m.marked() {
		text += fmt.Sprintf(", whose owner is %q", ownerOf(m.markers[0]))
	}
	return text
}

func readSet(tags []string, name string) setMarks {
	m := setMarks{
		name: name, markers: markers(tags, rulesMark.of(name), unfinishedMark.of(name)), holds: holds{}, received: holds{},
		unfinished: len(markers(tags, unfinishedMark.of(name))) > 0, recorded: name != "" || len(markers(tags, recordedMark)) > 0,
	}
	repeats := slices.ContainsFunc(markers(tags, exceptionMark(name)), func(marker string) bool { return slices.Contains(m.markers, marker) })
	m.exclusive = repeats == (name != "")
	for _, value := range markers(tags, heldMark.of(name)) {
		m.holds.merge(decodeHolds(value))
	}
	for _, value := range markers(tags, handedOverMark.of(name)) {
		m.received.merge(decodeHolds(value))
	}
	for key := range m.received {
		if m.holds.has(key) {
			m.holds[key] = true
		}
	}
	m.readCount(tags)
	return m
}

// readOwnSet is readSet as the set sees itself. A rule may be left to a set just as it lets go. The set then counts
// the rule as its own, and the others count it as nobody's, so whichever reads last deletes it.
func readOwnSet(tags []string, name string) setMarks {
	m := readSet(tags, name)
	m.holds.merge(m.received)
	return m
}

// exceptionMark is the key that a set has if it is not as most are: named ones shared, and unnamed ones exclusive.
func exceptionMark(set string) markKey {
	if set == "" {
		return sharedMark
	}
	return exclusiveMark.of(set)
}

// readSets returns the sets that have a marker, in the order of their names.
func readSets(tags []string) []setMarks { return setsWith(tags, rulesMark, unfinishedMark) }

func setsWith(tags []string, keys ...markKey) []setMarks {
	var names []string
	for _, tag := range tags {
		if name, ok := setOfTag(tag, keys...); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var sets []setMarks
	for _, name := range slices.Compact(names) {
		sets = append(sets, readSet(tags, name))
	}
	return sets
}

// neighbours is the other sets on a set's group.
type neighbours struct {
	sets []setMarks
	// holds is all of theirs together.
	holds holds
	// unrecorded says that one of them may hold any rule that no tag lists.
	unrecorded bool
}

// readNeighbours returns the sets of other names than the given ones. A set removes its holds before its marker, so holds that
// have none are those of a set that has lost it.
func readNeighbours(tags []string, own ...string) neighbours {
	sets := slices.DeleteFunc(setsWith(tags, rulesMark, unfinishedMark, heldMark, countMark), setMarks.onlyCounted)
	n := neighbours{sets: slices.DeleteFunc(sets, func(set setMarks) bool { return slices.Contains(own, set.name) }), holds: holds{}}
	for _, set := range n.sets {
		n.holds.merge(set.holds)
		n.unrecorded = n.unrecorded || !set.recorded
	}
	return n
}

// holders returns the sets that hold a rule. One whose list is not complete counts for each rule that no set lists.
func (n neighbours) holders(key holdKey) []setMarks {
	return slices.DeleteFunc(slices.Clone(n.sets), func(set setMarks) bool {
		presumed := !set.recorded && !n.holds.has(key)
		return !presumed && !set.holds.has(key)
	})
}

func (n neighbours) describeHolders(rule LiveRule) string {
	var sets []string
	for _, set := range n.holders(rule.hold()) {
		sets = append(sets, set.String())
	}
	return "held by " + cmp.Or(strings.Join(sets, ", and "), "no set")
}

// split sorts rules by whether one of the sets holds them.
func (n neighbours) split(rules []LiveRule) (held, free []LiveRule) {
	for _, found := range rules {
		if n.holds.has(found.hold()) {
			held = append(held, found)
		} else {
			free = append(free, found)
		}
	}
	return held, free
}
