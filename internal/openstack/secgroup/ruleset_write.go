package secgroup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// tagSteps is the writes to tags that go with an edit.
type tagSteps struct {
	// claim is the marker, which is read back before any other write (see [withdrawFromRace]).
	claim []tagWrite
	// hold comes before any rule is made, release after the unwanted ones have gone, and finish last.
	hold, release, finish []tagWrite
}

// tagSteps fails if the group has no room for the tags.
func (e edit) tagSteps(marker string, restoring bool) (tagSteps, error) {
	own := e.live.own
	record := own.name != "" || !e.want.Exclusive && (own.recorded || e.want.Rules != nil)
	steps, peak := e.script(marker, restoring, record)
	if peak > MaxTags && record && !own.recorded && !own.unfinished && (own.marked() || restoring) {
		// A set that has done without a record so far keeps working at its size.
		steps, peak = e.script(marker, restoring, false)
	}
	return steps, e.live.checkRoom(peak)
}

func (s RuleSet) checkRoom(peak int) error {
	if peak <= MaxTags {
		return nil
	}
	return engine.Refuse("Security group has no room for the rule set's tags", "group %s has %d tags, this change needs room for %d, and Neutron allows %d. A set takes up to four tags, "+
		"and one more for every %d rules unless it is exclusive and has no name. It needs spare ones to hand over rules that "+
		"another set lists, and to change its name. Remove some tags, gather prefixes in a "+
		"reconcile_address_group, make the change in smaller steps, or use a second group",
		s.GroupName, len(s.tags), peak, MaxTags, RulesPerTag)
}

func (e edit) script(marker string, restoring, record bool) (steps tagSteps, peak int) {
	own, s := e.live.own, newTagScript(e.live.tags)
	owner, unfinished := rulesMark.of(own.name), unfinishedMark.of(own.name)
	hasWork := record || len(e.missing)+len(e.unwanted) > 0
	if e.lostTags(restoring) {
		s.add(string(restoredMark))
	}
	if !slices.Contains(own.markers, marker) {
		if own.unfinished || !own.marked() && !restoring && hasWork {
			s.add(unfinished.tag(marker))
		} else {
			s.add(owner.tag(marker))
		}
		steps.claim = s.take()
	}

	s.markException(own.name, e.want.Exclusive, marker)
	s.removeKey(owner, isNot(marker))
	s.removeKey(unfinished, isNot(marker))
	if !record {
		s.removeKey(recordedMark, always)
	}
	during, after := e.holds(record)
	// To hold a rule anew only to delete it would have its old holder, who may be deleting it too, put it back.
	held, onlyReceived := readSet(e.live.tags, own.name).holds, holds{}
	for key := range own.received {
		if !held.has(key) && !after.has(key) {
			onlyReceived[key] = true
			delete(during, key)
		}
	}
	s.recordBeside(own.name, during, onlyReceived)
	// Only its rules can tell a set whether its list is whole.
	knowsRules := e.want.Rules != nil
	if emptiesList := len(after) == 0 && len(during) > 0; knowsRules && !emptiesList {
		count := countTags(own.name, after, record)
		s.keepCount(own.name, count)
		s.add(count...)
	}
	if record && own.name == "" {
		s.add(string(recordedMark))
	}
	steps.hold = s.take()

	e.planHandover(s)
	if knowsRules {
		s.recordCounted(own.name, after, record)
	} else {
		s.record(own.name, after)
	}
	steps.release = s.take()

	s.add(owner.tag(marker))
	s.remove(unfinished.tag(marker))
	steps.finish = s.take()
	return steps, s.peak
}

func (s *tagScript) markException(set string, exclusive bool, marker string) {
	key, isException := exceptionMark(set), exclusive == (set != "")
	if isException {
		s.add(key.tag(marker))
	}
	s.removeKey(key, func(value string) bool { return value != marker || !isException })
}

// holds returns what the tags list while rules are written, and afterwards.
func (e edit) holds(record bool) (during, after holds) {
	switch {
	case e.want.Rules == nil:
		after = e.live.own.holds
	case record:
		after = e.listed
	default:
		after = e.sparse()
	}
	during = maps.Clone(after)
	during.merge(e.live.own.holds)
	for _, found := range slices.Concat(e.unwanted, e.leftToOthers) {
		if record && e.own[found.hold()] {
			during[found.hold()] = true
		}
	}
	return during, after
}

var errMarksChanged = retry.Conflict(errors.New("the rule set's tags have changed since they were read"))

// current reads a set again, with [neutron.groupSince]. It is a conflict if the engine would no longer decide as it did.
func (d RuleSets) current(ctx context.Context, object *engine.Object[RuleSet], written map[fact]bool) (RuleSet, error) {
	seen := object.Live
	group, err := d.groupSince(ctx, seen, written)
	if err != nil {
		return RuleSet{}, err
	}
	live := readRuleSet(group, seen.names)
	live.released = seen.released
	sameMarks := slices.Equal(live.own.markers, seen.own.markers) && paused(group.Tags) == object.PauseMark
	// The set's names came from the read as well.
	renamed := slices.ContainsFunc(live.others.sets, func(set setMarks) bool {
		return len(set.markers) == 1 && slices.Contains(seen.own.markers, set.markers[0])
	})
	if !sameMarks || renamed {
		return RuleSet{}, errMarksChanged
	}
	return live, nil
}

func editOf(write engine.Write[RuleSetSpec, RuleSet], live RuleSet) edit {
	if write.Spec.Rules == nil {
		return edit{want: write.Spec, live: live}
	}
	e := newEdit(write.Spec, live, write.Declared, write.Policy.IfExists == engine.IfExistsAdopt)
	e.limitTo(write.Changes)
	return e
}

// Update implements [engine.Driver].
func (d RuleSets) Update(ctx context.Context, write engine.Write[RuleSetSpec, RuleSet]) (engine.Reply[RuleSet], error) {
	return engine.Reply[RuleSet]{}, d.update(ctx, write)
}

func (d RuleSets) update(ctx context.Context, write engine.Write[RuleSetSpec, RuleSet]) error {
	marker, restoring := write.Marker.String(), write.Reason == engine.ReasonRestore
	e := editOf(write, write.Object.Live)
	steps, noRoom := e.tagSteps(marker, restoring)
	claimed := slices.Contains(e.live.own.markers, marker)
	renames := claimed && len(e.live.own.markers) == 1 && e.live.needsRename(write.Spec.Name)
	// An old read does no harm to a claim, which is read back, nor to a create, which Neutron checks.
	keepsTags := !renames && len(steps.hold)+len(steps.release) == 0
	if onlyCreates := keepsTags && len(e.unwanted)+len(e.leftToOthers) == 0; claimed && !onlyCreates {
		var made map[fact]bool
		var err error
		if keepsTags && noRoom == nil && !e.inDoubt() && !e.live.own.unfinished {
			if made, err = d.createAhead(ctx, e); err != nil {
				return err
			}
		}
		live, err := d.current(ctx, write.Object, made)
		if err != nil {
			return err
		}
		e = editOf(write, live)
		steps, noRoom = e.tagSteps(marker, restoring)
	}
	switch {
	case renames && !e.lostTags(false):
		return d.rename(ctx, write, e.live)
	case renames, claimed && e.inDoubt():
		return d.restore(ctx, e.live, write)
	case noRoom != nil:
		// Another set that this run is destroying may free the room.
		return retry.Blocked(noRoom)
	default:
		return d.carryOut(ctx, e, steps)
	}
}

// createAhead creates an edit's rules unless the quota is in the way, and returns those by which a read can be dated.
func (d RuleSets) createAhead(ctx context.Context, e edit) (map[fact]bool, error) {
	early, err := d.deletionsForRoom(ctx, e)
	if len(early) == 0 && err == nil {
		early, err = d.createMissing(ctx, e)
	}
	if len(early) > 0 || err != nil {
		return nil, err
	}
	made := map[fact]bool{}
	for _, named := range e.missing {
		made[fact{rule: named.Rule}] = true
	}
	return made, nil
}

// carryOut creates and only then deletes, so that traffic which both the old and the new rules allow is never
// cut. If it has to claim the set or to make room in the quota, it does only that.
func (d RuleSets) carryOut(ctx context.Context, e edit, steps tagSteps) (err error) {
	var early []LiveRule
	// An edit that cannot fit must not even leave a marker. So an unfinished set has been checked.
	if len(steps.claim) > 0 || !e.live.own.unfinished {
		if early, err = d.deletionsForRoom(ctx, e); err != nil {
			return err
		}
	}
	if len(steps.claim) > 0 {
		return d.writeTags(ctx, e.live.GroupID, steps.claim)
	}
	if err := d.writeTags(ctx, e.live.GroupID, steps.hold); err != nil {
		return err
	}
	if len(early) == 0 {
		if early, err = d.createMissing(ctx, e); err != nil {
			return err
		}
	}
	if len(early) > 0 {
		_, err := d.deleteUnheld(ctx, e, early)
		return err
	}
	if err := d.letGo(ctx, e, steps.release); err != nil {
		return err
	}
	return d.writeTags(ctx, e.live.GroupID, steps.finish)
}

// Release implements [engine.Driver].
func (d RuleSets) Release(ctx context.Context, object *engine.Object[RuleSet], marker string) (engine.Reply[RuleSet], error) {
	live := object.Live
	tags, err := d.tags(ctx, live.GroupID)
	if err != nil {
		return engine.Reply[RuleSet]{}, err
	}
	script := newTagScript(tags)
	script.withdraw(live.names.contested, marker)
	for _, name := range live.names.own {
		// Beside a rival's marker, the holds are the rival's.
		if !slices.ContainsFunc(readSet(tags, name).markers, isNot(marker)) {
			script.dropList(name)
		}
	}
	script.withdraw(live.names.own, marker)
	return engine.Reply[RuleSet]{}, d.writeTags(ctx, live.GroupID, script.take())
}

// unmark removes a set's markers late, so that a run which is cut short can be finished. Only the count outlasts them,
// since a marker without it would look like a set that has lost its list.
func (s *tagScript) unmark(set string, match func(marker string) bool) {
	s.removeKey(exceptionMark(set), match)
	alone := !slices.ContainsFunc(readSet(s.tags, set).markers, func(marker string) bool { return !match(marker) })
	if set == "" && alone {
		s.removeKey(recordedMark, always)
	}
	s.removeKey(unfinishedMark.of(set), match)
	s.removeKey(rulesMark.of(set), match)
	if alone {
		s.removeKey(countMark.of(set), always)
	}
}

// removal is the edit of a destroy. An exclusive set's state lists all that the plan showed.
func removal(want RuleSetSpec, live RuleSet, declared []string) edit {
	e := edit{want: want, live: live, own: map[holdKey]bool{}}
	relationOf, shown := live.Relations(want, declared), want.meanings()
	for _, found := range live.Rules {
		relation := relationOf(found)
		if e.own[found.hold()] = relation == Own; relation == Own || want.Exclusive && relation == Unheld && shown[found.Rule] {
			e.unwanted = append(e.unwanted, found)
		}
	}
	return e
}

// roomToRemove returns the tags as they are once a destroy has handed its rules over, and fails if there is no room for that.
func (e edit) roomToRemove() (*tagScript, error) {
	script := newTagScript(e.live.tags)
	e.planHandover(script)
	return script, e.live.checkRoom(script.peak)
}

// Delete implements [engine.Driver]. It removes the set's rules and then its marks, and leaves the group.
func (d RuleSets) Delete(ctx context.Context, write engine.Write[RuleSetSpec, RuleSet]) (engine.Reply[RuleSet], error) {
	live := write.Object.Live
	e := removal(write.Spec, live, write.Declared)
	if write.Spec.Exclusive && len(e.unwanted) > 0 {
		if ports, err := d.ports(ctx, live.GroupID); err != nil {
			return engine.Reply[RuleSet]{}, err
		} else if len(ports) > 0 {
			// A server's ports outlive it for a while.
			return engine.Reply[RuleSet]{}, retry.Transient(fmt.Errorf("no rule was deleted, since the group is still on these ports:%s%s",
				Bullets(ports), wayOffPorts))
		}
	}
	live, err := d.current(ctx, write.Object, nil)
	if err != nil {
		return engine.Reply[RuleSet]{}, err
	}
	e = removal(write.Spec, live, write.Declared)
	if e.inDoubt() {
		return engine.Reply[RuleSet]{}, d.restore(ctx, live, write)
	}
	script, err := e.roomToRemove()
	if err != nil {
		return engine.Reply[RuleSet]{}, retry.Blocked(err)
	}
	script.withdraw(live.names.contested, write.Marker.String())
	for _, name := range live.names.own {
		script.dropList(name)
	}
	if err := d.letGo(ctx, e, script.take()); err != nil {
		return engine.Reply[RuleSet]{}, err
	}
	if err := d.letGoOfReceived(ctx, e); err != nil {
		return engine.Reply[RuleSet]{}, err
	}
	for _, name := range live.names.own {
		script.unmark(name, always)
	}
	err = d.writeTags(ctx, live.GroupID, script.take())
	return engine.Reply[RuleSet]{Gone: err == nil}, err
}
