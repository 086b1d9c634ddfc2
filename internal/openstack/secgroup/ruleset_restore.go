package secgroup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// A tool that replaces a group's tags takes every set's marks, and only each set's own state can bring them back. No run
// can tell that all have done so. So a set that restores its marks adds restoredMark, and no set deletes a rule of the
// group until a person has removed that.

const reasonRestoredTags engine.Reason = "a rule set whose tags were removed may list the rules"

// restoreLostMarker amends a decision on a set that has been applied and has no marker.
func restoreLostMarker(s engine.Situation, d engine.Decision, live RuleSet) engine.Decision {
	if d.Ownership != engine.Unmarked || s.Record.Claim == "" || s.Object.PauseMark {
		return d
	}
	deletes := d.Reason == engine.ReasonNotOurs && s.Policy.OnDestroy != engine.OnDestroyDetach && s.Policy.IfExists != engine.IfExistsUse
	deletes = deletes || d.Action == engine.ActionDelete
	// A set that lacks a rule has changed, or is what its own destroy left.
	if deletes && live.hasAll(live.want) && len(removal(live.want, live, s.Record.Declared).free()) > 0 {
		return d.With(engine.ActionAdopt, engine.ReasonRestore)
	}
	if d.Action == engine.ActionAdopt {
		return d.With(engine.ActionAdopt, engine.ReasonRestore)
	}
	return d
}

// removeLastCount amends the destroy of a set whose last destroy was cut short just after its marker went.
func removeLastCount(s engine.Situation, d engine.Decision, live RuleSet) engine.Decision {
	wasHeld := s.Record.Claim != "" && s.Policy.IfExists != engine.IfExistsUse
	if d.Reason == engine.ReasonNotOurs && wasHeld && live.own.onlyCounted() && !s.Object.PauseMark {
		return d.With(engine.ActionRelease, "")
	}
	return d
}

// othersInDoubt reports whether another set may hold a rule that no tag lists.
func (s RuleSet) othersInDoubt() bool { return s.restored || len(s.others.withLostList()) > 0 }

// mayDoubtOnlyOwnEmptySets reports whether each set in doubt is our owner's, and looks as an empty one of 0.1.0 does.
func (s RuleSet) mayDoubtOnlyOwnEmptySets(owners engine.Owners) bool {
	return !s.restored && !slices.ContainsFunc(s.others.withLostList(), func(set setMarks) bool {
		return set.counted || ownerOf(set.markers[0]) != owners.Current
	})
}

// refuseInDoubt amends a decision that would delete rules while others are in doubt. A set that has marks to restore does that first.
func refuseInDoubt(s engine.Situation, d engine.Decision, live RuleSet) engine.Decision {
	if !live.othersInDoubt() || d.Reason == engine.ReasonRestore {
		return d
	}
	var lines []string
	switch d.Action {
	case engine.ActionDelete:
		lines = lineTexts(removal(live.want, live, s.Record.Declared).free(), live.Names())
	case engine.ActionCreate, engine.ActionAdopt, engine.ActionUpdate:
		lines = deletedLines(d.Changes)
	default:
	}
	if len(lines) == 0 {
		return d
	}
	if d.Ownership == engine.Held {
		if writes, _ := live.restoration(live.want, s.Record.Declared, live.own.markers[0]); len(writes) > 0 {
			return d
		}
	}
	if planning := s.Progress == nil; planning && s.Intent == engine.IntentDestroy && live.mayDoubtOnlyOwnEmptySets(s.Owners) {
		// The same run may destroy those, which only the apply can tell.
		return d
	}
	d = d.With(engine.ActionRefuse, reasonRestoredTags)
	if !live.restored {
		// This run may be destroying the other set.
		d.Retry, d.Notice = retry.ClassBlocked, &engine.Notice{Summary: neighbourLostList, Detail: live.describeLostLists(live.tags, lines)}
		return d
	}
	d.Notice = &engine.Notice{
		Summary: "Rule sets of the group have lost their tags",
		Detail: fmt.Sprintf("Something removed rule sets' tags from group %s. A set whose tags are still missing may list these rules, "+
			"so none is deleted:%s%s", live.GroupName, Bullets(lines), wayAfterRestore(live.GroupID)),
	}
	return d
}

const neighbourLostList = "Another rule set has lost its list of rules"

func (s RuleSet) describeLostLists(tags, lines []string) string {
	var sets, otherTags []string
	var commands strings.Builder
	for _, set := range readNeighbours(tags, s.names.own...).withLostList() {
		ofSet, _ := splitTags(tags, set.name)
		otherTags = append(otherTags, ofSet...)
		if sets = append(sets, set.String()); !set.counted {
			fmt.Fprintf(&commands, "\n  openstack security group set --tag %s %s", countMark.of(set.name).tag("0"), s.GroupID)
		}
	}
	text := fmt.Sprintf("Group %s lacks tags that list the rules of %s. These may be among them, so none is deleted:%s"+
		"Apply that set, with -target if it is in this state, so that it restores its list. If nobody uses it any more, remove its other tags:%s",
		s.GroupName, strings.Join(sets, ", and "), Bullets(lines), Bullets(otherTags))
	if commands.Len() > 0 {
		text += "If it has no rules, its plan is empty, so say that with:\n" + commands.String()
	}
	return strings.TrimSpace(text)
}

func wayAfterRestore(groupID string) string {
	return "Apply the group's other rule sets, if it has any, so that they restore their tags. Then allow deletes again with:\n\n" +
		"  openstack security group unset --tag " + string(restoredMark) + " " + groupID
}

func deletedLines(changes []diff.Change) (lines []string) {
	for _, change := range changes {
		if change.Part != "" {
			lines = append(lines, cmp.Or(change.Shown, change.From))
		}
	}
	return lines
}

func (s RuleSet) hasAll(want RuleSetSpec) bool {
	missing := want.meanings()
	for _, found := range s.Rules {
		delete(missing, found.Rule)
	}
	return len(missing) == 0
}

// free returns the unwanted rules that no other set holds.
func (e edit) free() []LiveRule {
	_, free := e.live.others.split(e.unwanted)
	return free
}

// lostTags reports whether the set's tags are missing for a rule that it could delete, and that no other set's tags list.
func (e edit) lostTags(restoring bool) bool {
	own := e.live.own
	lostList := own.marked() && own.recorded && !e.live.released
	lostMarker := restoring && !own.marked()
	takesAny := lostMarker && (e.want.Exclusive || e.want.Rules == nil)
	return (lostList || lostMarker) && slices.ContainsFunc(e.live.Rules, func(found LiveRule) bool {
		listed := own.holds.has(found.hold()) || e.live.others.holds.has(found.hold())
		return !listed && (takesAny || e.own[found.hold()])
	})
}

// inDoubt reports whether the edit of a marked set would delete a rule that a set whose tags are missing may list.
func (e edit) inDoubt() bool {
	return len(e.free()) > 0 && (e.live.othersInDoubt() || e.lostTags(false))
}

// restoration returns the writes that bring back the marks of the last apply.
func (s RuleSet) restoration(want RuleSetSpec, declared []string, marker string) ([]tagWrite, error) {
	e := edit{want: want, live: s, own: map[holdKey]bool{}, listed: maps.Clone(s.own.holds)}
	relationOf, wasDeclared := s.Relations(want, declared), map[string]bool{}
	for _, key := range declared {
		wasDeclared[key] = true
	}
	for _, found := range s.Rules {
		if key := found.hold(); wasDeclared[found.key] {
			e.own[key] = relationOf(found) == Own
			e.listed[key] = e.own[key] || s.others.holds[key]
		}
	}
	steps, err := e.tagSteps(marker, true)
	return slices.Concat(steps.hold, steps.release), err
}

// restore stands in for an edit that is in doubt. The next look refuses that edit.
func (d RuleSets) restore(ctx context.Context, live RuleSet, write engine.Write[RuleSetSpec, RuleSet]) error {
	writes, err := live.restoration(write.Spec, write.Declared, write.Marker.String())
	if err != nil {
		return retry.Blocked(err)
	}
	if err := d.writeTags(ctx, live.GroupID, writes); err != nil {
		return err
	}
	return errMarksChanged
}

func lineTexts(rules []LiveRule, names Names) []string {
	lines := make([]string, len(rules))
	for i, found := range rules {
		lines[i] = names.Line(found.Rule)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func lostTagsNotice(group, advice string) []engine.Notice {
	return []engine.Notice{{Summary: "A rule set has lost its tags", Detail: group + " may have other sets that have lost theirs too. " + advice}}
}

// warnOfLostTags is no refusal, since the apply has to run to restore the tags.
func (e edit) warnOfLostTags(restoring bool, group string) []engine.Notice {
	if stopsDeletes := e.lostTags(restoring) || restoring && e.live.restored; !stopsDeletes {
		return nil
	}
	return lostTagsNotice(group, "This apply restores this set's tags, and leaves one that stops every set from deleting a rule. "+
		"So it fails if it was to delete one. "+wayAfterRestore(e.live.GroupID))
}

func warnOfUnrestoredNeighbours(refusal engine.Decision, want RuleSetSpec, group string) []engine.Notice {
	if refusal.Reason != engine.ReasonMarkerLost || !want.Exclusive {
		return nil
	}
	return lostTagsNotice(group, "Until they are applied, their rules look like changes to this one. Apply them first, with -target if they are in this state.")
}
