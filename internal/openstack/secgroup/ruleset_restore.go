package secgroup

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// A tool that replaces a group's tags takes every set's marks, and only each set's own state can bring them back. So a
// run that finds marks missing cannot tell who else lists a rule. It restores the marks, and deletes no rule of that group.

const wayAfterLostMarks = "Apply the group's other rule sets, if it has any, so that they restore theirs, and then run this again. " +
	"That run deletes the rules that no other set holds by then"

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

// lostHolds reports whether only state knows of a rule that the set's tags should list.
func (e edit) lostHolds() bool {
	own := e.live.own
	return own.marked() && own.recorded && !e.live.released && slices.ContainsFunc(e.live.Rules, func(found LiveRule) bool {
		return e.own[found.hold()] && !own.holds.has(found.hold()) && !e.live.others.holds.has(found.hold())
	})
}

// noteLostMarks reports whether this run has found marks of the group missing, now or before.
func (d RuleSets) noteLostMarks(e edit, reason engine.Reason) bool {
	if reason == engine.ReasonRestore || e.lostHolds() {
		d.learnt.lostMarks.Store(e.live.GroupID, true)
	}
	return d.learnt.lostMarks.Load(e.live.GroupID)
}

// restoreAndStop writes the marks of the last apply in place of an edit that would delete rules, and fails.
func (d RuleSets) restoreAndStop(ctx context.Context, e edit, write engine.Write[RuleSetSpec, RuleSet]) error {
	restored := edit{want: e.want, live: e.live, listed: maps.Clone(e.live.own.holds)}
	declared := map[string]bool{}
	for _, key := range write.Declared {
		declared[key] = true
	}
	for _, found := range e.live.Rules {
		if key := found.hold(); declared[found.key] {
			restored.listed[key] = e.own[key] || e.live.others.holds[key]
		}
	}
	steps, err := restored.tagSteps(write.Marker.String(), true)
	if err != nil {
		return retry.Blocked(err)
	}
	if err := d.writeTags(ctx, e.live.GroupID, slices.Concat(steps.hold, steps.release)); err != nil {
		return err
	}
	return fmt.Errorf("something has removed rule sets' tags from group %s. This set's are back, but no rule was deleted, "+
		"since a set whose tags are still missing may list these:%s%s", e.live.GroupName, Bullets(lineTexts(e.free(), e.live.GroupID)), wayAfterLostMarks)
}

func lineTexts(rules []LiveRule, groupID string) []string {
	lines := make([]string, len(rules))
	for i, found := range rules {
		lines[i] = found.Rule.Line(groupID)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// warnOfLostMarks is no refusal, since the apply has to run to restore the marks.
func warnOfLostMarks(decision engine.Decision, group string) []engine.Notice {
	if decision.Reason != engine.ReasonRestore {
		return nil
	}
	return []engine.Notice{{
		Summary: "A rule set has lost its tags",
		Detail: group + " may have other sets that have lost theirs too. This apply restores this set's, and fails instead of deleting any rule. " +
			"Apply the other sets before the next one, which deletes the rules that they no longer seem to hold.",
	}}
}
