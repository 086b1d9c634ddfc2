package secgroup

import (
	"context"
	"maps"
	"slices"
)

// letGo deletes the rules that only this set holds, and then gives up its holds. Of two sets that let go of
// one rule at once, each may leave it to the other, so it looks at those again.
func (d RuleSets) letGo(ctx context.Context, e edit, release []tagWrite) error {
	held, err := d.deleteUnheld(ctx, e, slices.Concat(e.unwanted, e.yielded))
	if err != nil {
		return err
	}
	if err := d.writeTags(ctx, e.live.GroupID, release); err != nil {
		return err
	}
	_, err = d.deleteUnheld(ctx, e, held)
	return err
}

// deleteUnheld deletes those of the rules that no other set holds, and returns the rest. A delete cannot be
// made conditional on tags, so it puts back a rule that a set took hold of meanwhile. A set that does so later
// still finds the rule missing when it reads back.
func (d RuleSets) deleteUnheld(ctx context.Context, e edit, rules []LiveRule) (held []LiveRule, err error) {
	if len(rules) == 0 {
		return nil, nil
	}
	free := rules
	if len(e.live.others.sets) > 0 {
		if held, free, err = d.handOver(ctx, e, rules, false); err != nil || len(free) == 0 {
			return held, err
		}
	}
	if err := d.deleteRules(ctx, e.live.GroupID, free); err != nil {
		return nil, err
	}
	taken, _, err := d.handOver(ctx, e, free, true)
	if err != nil {
		return nil, err
	}
	return held, d.putBack(ctx, taken)
}

// handOver sorts rules by whether another set holds them now. Where none of the holders knows that a set made
// a rule, it tells one of them, so that the rule goes with the last.
func (d RuleSets) handOver(ctx context.Context, e edit, rules []LiveRule, deleted bool) (held, free []LiveRule, _ error) {
	tags, err := d.tags(ctx, e.live.GroupID)
	if err != nil {
		return nil, nil, conflictIfGone(err)
	}
	others, heirs := readNeighbours(tags, e.live.Name), map[string]holds{}
	for _, found := range rules {
		key := found.hold()
		if !others.holds.has(key) {
			free = append(free, found)
			continue
		}
		if held = append(held, found); e.own[key] && !others.holds[key] {
			heir := others.holder(key)
			if heirs[heir] == nil {
				heirs[heir] = holds{}
			}
			heirs[heir][key] = true
		}
	}
	script := newTagScript(tags)
	if deleted {
		script.disinherit(free)
	}
	for heir, inherited := range heirs {
		for keys := range slices.Chunk(slices.Sorted(maps.Keys(inherited)), RulesPerTag) {
			// Without room the rules stay for good, which is better than a destroy that cannot finish.
			if len(script.tags) < MaxTags {
				script.add(heirMark.of(heir).tag(inherited.encode(keys)))
			}
		}
	}
	return held, free, d.writeTags(ctx, e.live.GroupID, script.take())
}

// disown follows a create that was refused because one of its rules exists. A set that lists no holds may have made
// that rule, and would lose it when this one lets go. The next attempt claims those that are still missing again.
func (d RuleSets) disown(ctx context.Context, e edit) error {
	tags, err := d.tags(ctx, e.live.GroupID)
	if err != nil || !readNeighbours(tags, e.live.Name).unrecorded {
		return conflictIfGone(err)
	}
	held, script := readOwnSet(tags, e.live.Name).holds, newTagScript(tags)
	for _, named := range e.missing {
		if key := holdKeyOf(named.Rule.Key()); held.has(key) {
			held[key] = false
		}
	}
	script.record(e.live.Name, held)
	return d.writeTags(ctx, e.live.GroupID, script.take())
}
