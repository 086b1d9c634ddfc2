package secgroup

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
)

const wayOffPorts = `Take it off them first, or apply on_destroy = "detach" to leave the rules in place. ` +
	`A set that replaces this one then needs if_exists = "adopt", or they are never its to delete`

// Advise implements [engine.Advisor].
func (d RuleSets) Advise(ctx context.Context, decision engine.Decision, want RuleSetSpec, object *engine.Object[RuleSet]) ([]engine.Notice, error) {
	switch {
	case object == nil && decision.Replaces:
		// The apply would destroy the old set first.
		return engine.Foresee(missingGroup(want))
	case object == nil:
		return nil, nil
	}
	live := object.Live
	group := fmt.Sprintf("Group %s (%s)", live.GroupName, live.GroupID)
	restoring := decision.Reason == engine.ReasonRestore
	action := decision.Action
	if restoring && decision.Intent == engine.IntentDestroy {
		action = engine.ActionDelete
	}
	switch action {
	case engine.ActionDelete:
		e := removal(want, live, decision.Declared)
		if lost := e.warnOfLostTags(restoring, group); lost != nil && len(e.free()) > 0 {
			return lost, nil
		}
		notices, err := d.warnOfPorts(ctx, want, live, group)
		stillOpen, unread := d.warnOfStillOpenAfterDestroy(ctx, decision, e, group)
		_, noRoom := e.roomToRemove()
		refusals, unchecked := engine.Foresee(noRoom)
		return slices.Concat(notices, stillOpen, refusals), cmp.Or(err, unread, unchecked)
	case engine.ActionRefuse:
		return append(warnOfName(decision, want, live, group), warnOfUnrestoredNeighbours(decision, want, group)...), nil
	case engine.ActionCreate, engine.ActionAdopt, engine.ActionUpdate:
		e := newEdit(want, live, decision.Declared, false)
		breaches, err := d.foreseeBreaches(ctx, decision.Ledger, e)
		refusals, unchecked := engine.Foresee(e.checkRoomToWrite(decision))
		stillOpen, unread := d.warnOfStillOpen(ctx, live, live.removedBy(decision), group)
		return slices.Concat(breaches, e.warnOfLostTags(restoring, group), warnOfDeletions(decision, want, live, group), stillOpen,
			refusals, warnOfNeighbours(decision, want, live, group)), cmp.Or(err, unread, unchecked)
	default:
		return nil, nil
	}
}

func (d RuleSets) warnOfPorts(ctx context.Context, want RuleSetSpec, live RuleSet, group string) ([]engine.Notice, error) {
	if !want.Exclusive || len(want.Rules) == 0 {
		return nil, nil
	}
	ports, err := d.ports(ctx, live.GroupID)
	if len(ports) == 0 {
		return nil, err
	}
	return []engine.Notice{{
		Summary: "Rules of a group that is in use will be deleted",
		Detail: fmt.Sprintf("%s is on these ports:%sDestroying its rule set cuts their traffic. The destroy waits for them "+
			"to go, and deletes no rule if they stay. If this run does not remove them: %s.", group, Bullets(ports), wayOffPorts),
	}}, nil
}

func warnOfName(decision engine.Decision, want RuleSetSpec, live RuleSet, group string) []engine.Notice {
	taken := decision.Reason == engine.ReasonExists || decision.Reason == engine.ReasonForeign
	isCopy := want.Name != "" && decision.Ownership == engine.SameOwner
	if !taken || !live.own.marked() || isCopy {
		return nil
	}
	return []engine.Notice{{
		Summary: "Rule sets share a group under names of their own",
		Detail:  fmt.Sprintf(`%s takes one set of each name. To add rules beside those of others, give this set a name that is its own.`, group),
	}}
}

func warnOfDeletions(decision engine.Decision, want RuleSetSpec, live RuleSet, group string) []engine.Notice {
	var unlisted []string
	onlyDefaults := true
	for _, change := range decision.Changes {
		if change.Part != "" && (change.Field != declaredRule || decision.Action == engine.ActionAdopt) {
			unlisted, onlyDefaults = append(unlisted, cmp.Or(change.Shown, change.From)), onlyDefaults && change.Field == defaultRule
		}
	}
	summary, keep := "Rules that were added outside Terraform will be deleted", "To keep them, list them"
	if want.Exclusive {
		keep += ", or set exclusive = false"
	}
	switch {
	case len(unlisted) == 0, onlyDefaults && len(live.GroupMarkers) > 0 && decision.Action == engine.ActionCreate:
		return nil
	case onlyDefaults:
		summary = "A group's default rules will be deleted"
	case decision.Action == engine.ActionAdopt:
		summary = "Adopting a rule set will delete rules"
	}
	return []engine.Notice{{
		Summary: summary,
		Detail:  fmt.Sprintf("%s has rules that this set does not list:%s%s.", group, Bullets(unlisted), keep),
	}}
}

// leaving returns the rules that the changes let go of, and do not delete.
func (s RuleSet) leaving(changes []diff.Change) (rules []LiveRule) {
	lines := map[string]bool{}
	for _, change := range changes {
		if change.Field == holdOnRule {
			lines[change.From] = true
		}
	}
	for _, found := range s.Rules {
		if len(lines) > 0 && lines[found.Rule.Line(s.GroupID)] {
			rules = append(rules, found)
		}
	}
	return rules
}

func (e edit) checkRoomToWrite(decision engine.Decision) error {
	want, live := e.want, e.live
	if want.Rules == nil {
		return nil
	}
	marker := "planned"
	if decision.Ownership == engine.Held {
		marker = live.own.markers[0]
	}
	if live.needsRename(want.Name) {
		_, peak := live.renameSteps(want, decision.Declared, marker)
		return live.checkRoom(peak)
	}
	_, err := e.tagSteps(marker, decision.Reason == engine.ReasonRestore)
	return err
}

func warnOfNeighbours(decision engine.Decision, want RuleSetSpec, live RuleSet, group string) (notices []engine.Notice) {
	if want.Rules == nil {
		return nil
	}
	var staying []string
	for _, found := range live.leaving(decision.Changes) {
		staying = append(staying, fmt.Sprintf("%s (%s)", live.Names().Line(found.Rule), live.others.describeHolders(found)))
	}
	slices.Sort(staying)
	if want.Exclusive && live.others.unrecorded {
		notices = append(notices, engine.Notice{
			Summary: "An exclusive rule set cannot tell which rules are nobody's",
			Detail: group + " also has a set with no name whose rules its tags do not list, so this set deletes only rules of its own. " +
				"Set exclusive = false on this one.",
		})
	}
	if len(staying) > 0 {
		notices = append(notices, engine.Notice{
			Summary: "Rules that leave the set stay in the group",
			Detail: fmt.Sprintf("%s keeps these rules, since another set holds them or no set made them:%s"+
				"One that a set made goes with its last holder, which may be in this run.", group, Bullets(slices.Compact(staying))),
		})
	}
	return notices
}
