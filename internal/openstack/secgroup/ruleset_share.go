package secgroup

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// letGo deletes the rules that only this set holds, and then gives up its holds. Of two sets that let go of
// one rule at once, each may leave it to the other, so it looks at those again.
func (d RuleSets) letGo(ctx context.Context, e edit, release []tagWrite) error {
	held, err := d.deleteUnheld(ctx, e, slices.Concat(e.unwanted, e.leftToOthers))
	if err != nil {
		return err
	}
	d.learnt.released.Store(e.live.id(), true)
	if err := d.writeTags(ctx, e.live.GroupID, release); err != nil {
		return err
	}
	_, err = d.deleteUnheld(ctx, e, held)
	return err
}

// letGoOfReceived follows the letGo of a destroy, which has no read-back to show a rule that was left to the set meanwhile.
func (d RuleSets) letGoOfReceived(ctx context.Context, e edit) error {
	if len(e.live.others.sets) == 0 {
		return nil
	}
	tags, err := d.tags(ctx, e.live.GroupID)
	if err != nil {
		return err
	}
	received, script := e.live.names.read(tags).received, newTagScript(tags)
	e.own, e.unwanted = received, slices.DeleteFunc(slices.Clone(e.live.Rules), func(found LiveRule) bool { return !received[found.hold()] })
	for _, name := range e.live.names.own {
		script.removeKey(handedOverMark.of(name), always)
	}
	return d.letGo(ctx, e, script.take())
}

// deleteUnheld deletes those of the rules that no other set holds, and returns the rest.
func (d RuleSets) deleteUnheld(ctx context.Context, e edit, rules []LiveRule) (held []LiveRule, err error) {
	if len(rules) == 0 {
		return nil, nil
	}
	free := rules
	if len(e.live.others.sets) > 0 {
		if held, free, err = d.handOver(ctx, e, rules); err != nil || len(free) == 0 {
			return held, err
		}
	}
	if err := d.deleteRules(ctx, e.live.GroupID, free); err != nil {
		return nil, err
	}
	return held, d.restoreTaken(ctx, e, free)
}

// handOver sorts rules by whether another set holds them now. Where none of the holders knows that a set made
// a rule, it tells one of them, so that the rule goes with the last. That one may just have let go, so it looks again.
func (d RuleSets) handOver(ctx context.Context, e edit, rules []LiveRule) (held, free []LiveRule, _ error) {
	for {
		tags, err := d.tags(ctx, e.live.GroupID)
		if err != nil {
			return nil, nil, err
		}
		// A destroy that is repeated after its last write has no marker to lose.
		if e.live.own.marked() && !e.live.names.read(tags).marked() {
			return nil, nil, errMarksChanged
		}
		script, others := newTagScript(tags), readNeighbours(tags, e.live.names.own...)
		held, free = others.split(rules)
		if len(free) > 0 && len(others.withLostList()) > 0 {
			refusal := engine.Refuse(neighbourLostList, "%s", e.live.describeLostLists(tags, lineTexts(free, e.live.Names())))
			if d.learnt.released.Load(e.live.id()) {
				// Another attempt would no longer know of the rules.
				return nil, nil, refusal
			}
			return nil, nil, retry.Blocked(refusal)
		}
		script.handOver(others, held, e.unknownTo(others))
		if err := e.live.checkRoom(script.peak); err != nil {
			return nil, nil, retry.Blocked(err)
		}
		writes := script.take()
		if err := d.writeTags(ctx, e.live.GroupID, writes); err != nil || len(writes) == 0 {
			return held, free, err
		}
	}
}

// unknownTo chooses the set's own rules of which no other holder knows that a set made them.
func (e edit) unknownTo(others neighbours) func(holdKey) bool {
	return func(key holdKey) bool { return e.own[key] && !others.holds[key] }
}

// planHandover adds the tags that [RuleSets.letGo] will write, so that their room is counted.
func (e edit) planHandover(s *tagScript) {
	held, _ := e.live.others.split(slices.Concat(e.unwanted, e.leftToOthers))
	s.handOver(e.live.others, held, e.unknownTo(e.live.others))
	s.take()
}

// restoreTaken puts back the deleted rules that a set took hold of meanwhile, since a delete cannot be made
// conditional on tags. A set that does so later still finds the rule missing when it reads back.
func (d RuleSets) restoreTaken(ctx context.Context, e edit, deleted []LiveRule) error {
	written := map[fact]bool{}
	for _, found := range deleted {
		written[fact{ruleID: found.ID}] = false
	}
	group, err := d.groupSince(ctx, e.live, written)
	if err != nil {
		return err
	}
	others, script := readNeighbours(group.Tags, e.live.names.own...), newTagScript(group.Tags)
	taken, gone := others.split(deleted)
	script.dropHandovers(gone)
	// Even a holder that is about to make the rule is told, or it would give up its claim to the one that is put back.
	script.handOver(others, taken, func(key holdKey) bool { return e.own[key] })
	if err = e.live.checkRoom(script.peak); err == nil {
		err = d.writeTags(ctx, e.live.GroupID, script.take())
	}
	// The next attempt would not know of a rule that is gone, but hands over one that is back.
	return cmp.Or(d.putBack(ctx, taken), err)
}

// handOver gives each of the chosen rules to one of its holders.
func (s *tagScript) handOver(others neighbours, rules []LiveRule, chosen func(holdKey) bool) {
	byHolder := map[string]holds{}
	for _, found := range rules {
		if key := found.hold(); chosen(key) {
			holder := others.holders(key)[0].name
			if byHolder[holder] == nil {
				byHolder[holder] = holds{}
			}
			byHolder[holder][key] = true
		}
	}
	for holder, received := range byHolder {
		for keys := range slices.Chunk(slices.Sorted(maps.Keys(received)), RulesPerTag) {
			s.add(handedOverMark.of(holder).tag(received.encode(keys)))
		}
	}
}

// withdrawClaims follows a create that was refused because one of its rules exists. A set that lists no holds may have made
// that rule, and would lose it when this one lets go. The next attempt claims those that are still missing again.
// A claim from before the rule was seen missing stays, since that set finds it when it reads back, and so does a handover.
func (d RuleSets) withdrawClaims(ctx context.Context, e edit) error {
	tags, err := d.tags(ctx, e.live.GroupID)
	if err != nil || !readNeighbours(tags, e.live.Name).unrecorded {
		return err
	}
	own, script := readOwnSet(tags, e.live.Name), newTagScript(tags)
	for _, named := range e.missing {
		if key := holdKeyOf(named.Rule.Key()); own.holds.has(key) {
			own.holds[key] = own.received[key] || e.live.own.holds[key]
		}
	}
	script.record(e.live.Name, own.holds)
	return d.writeTags(ctx, e.live.GroupID, script.take())
}
