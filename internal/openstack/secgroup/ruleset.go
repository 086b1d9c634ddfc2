package secgroup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack"
)

// MaxRules is the most rules that a set may have.
const MaxRules = 10_000

// NamedRule is a wanted rule.
type NamedRule struct {
	Name        string
	Rule        Rule
	Description string
}

// RuleSetSpec is the wanted rules of one group.
type RuleSetSpec struct {
	GroupID string
	// Exclusive says that the group is to hold no other rule.
	Exclusive bool
	// Rules may give one rule several names. It is nil, as against empty, while the rules are not known.
	Rules []NamedRule
}

func (s RuleSetSpec) String() string { return "the rule set of group " + s.GroupID }

// ImportID implements [engine.Spec].
func (s RuleSetSpec) ImportID() string { return s.GroupID }

// Declares implements [engine.Spec].
func (s RuleSetSpec) Declares() []string {
	keys := make([]string, len(s.Rules))
	for i, named := range s.Rules {
		keys[i] = named.Rule.Key()
	}
	return keys
}

// LiveRule is a rule that Neutron holds.
type LiveRule struct {
	ID          string
	Rule        Rule
	Description string
}

// RuleSet is every rule of a group. A race can leave several with one meaning.
type RuleSet struct {
	GroupName string
	Rules     []LiveRule
	// GroupMarkers are the markers of the group itself.
	GroupMarkers []string
	tags         []string
	// empty says that a set would take nothing that anyone made.
	empty bool
}

func (s RuleSet) unfinished() bool { return len(markers(s.tags, unfinishedMark)) > 0 }

// markedExclusive reports whether the set has a marker, and whether that is an exclusive set's.
func (s RuleSet) markedExclusive() (marked, exclusive bool) {
	own := markers(s.tags, rulesMark, unfinishedMark)
	shared := slices.ContainsFunc(markers(s.tags, sharedMark), func(marker string) bool { return slices.Contains(own, marker) })
	return len(own) > 0, !shared
}

// RuleSets drives the rule sets of groups. A set exists for as long as its group does, and its marker
// is a tag on the group.
type RuleSets struct{ neutron }

// NewRuleSets returns the driver.
func NewRuleSets(connection *openstack.Connection) RuleSets { return RuleSets{neutron{connection}} }

// Type returns the driver as the engine takes it.
func (d RuleSets) Type() engine.ObjectType[RuleSetSpec, RuleSet] {
	return engine.ObjectType[RuleSetSpec, RuleSet]{Noun: "security group rule set", Driver: d}
}

func observeRuleSet(group wireGroup) *engine.Object[RuleSet] {
	live := RuleSet{GroupName: group.Name, Rules: make([]LiveRule, len(group.Rules)), tags: group.Tags, empty: true}
	live.GroupMarkers = observeGroup(group).Markers
	observation := engine.Observation{
		ID: group.ID, Version: group.version(), PauseMark: paused(group.Tags),
		Markers: markers(group.Tags, rulesMark, unfinishedMark), Incomplete: live.unfinished(),
		Parts: make([]string, len(group.Rules)),
	}
	for i, wire := range group.Rules {
		rule := wire.meaning()
		live.Rules[i], observation.Parts[i] = LiveRule{ID: wire.ID, Rule: rule, Description: wire.Description}, rule.Key()
		live.empty = live.empty && rule.isDefault()
	}
	slices.Sort(observation.Parts)
	if observation.Incomplete {
		observation.Status = "its first apply has not finished"
	}
	return &engine.Object[RuleSet]{Observation: observation, Live: live}
}

// Observe implements [engine.Driver].
func (d RuleSets) Observe(ctx context.Context, query engine.Query[RuleSetSpec]) (*engine.Object[RuleSet], error) {
	group, err := d.group(ctx, query.Spec.GroupID, nil)
	if group == nil {
		return nil, err
	}
	object := observeRuleSet(*group)
	object.Live.empty = object.Live.empty || !query.Spec.Exclusive
	return object, nil
}

// Amend implements [engine.Amender]. A set that is unmarked and empty counts as absent, unless its group is another owner's.
func (RuleSets) Amend(s engine.Situation, d engine.Decision, set *engine.Object[RuleSet]) engine.Decision {
	if s.Intent == engine.IntentCreate && d.Ownership == engine.Unmarked && set.Live.empty && !s.Policy.Paused && !set.PauseMark {
		if group, _ := s.Owners.OwnershipOf(&engine.Observation{Markers: set.Live.GroupMarkers}); group < engine.PreviousOwner {
			d = d.With(engine.ActionCreate, "")
		}
	}
	return withdrawFromRace(s, d, false)
}

// List returns the rule sets of the project's groups, or of those of one name.
func (d RuleSets) List(ctx context.Context, groupName string) ([]*engine.Object[RuleSet], error) {
	groups, err := d.groups(ctx, groupName, nil)
	return observeAll(groups, observeRuleSet), err
}

// The fields of the changes that remove a rule.
const (
	declaredRule   = "rule"
	undeclaredRule = "undeclared rule"
)

// Diff implements [engine.Driver].
func (RuleSets) Diff(want RuleSetSpec, live RuleSet, declared []string) []diff.Change {
	if want.Rules == nil {
		return nil
	}
	var changes []diff.Change
	marked, exclusive := live.markedExclusive()
	if marked && exclusive != want.Exclusive {
		changes = append(changes, diff.Change{Field: "exclusive", From: strconv.FormatBool(exclusive), To: strconv.FormatBool(want.Exclusive)})
	}
	for _, named := range missingRules(want, live) {
		changes = append(changes, diff.Added(fmt.Sprintf("rules[%q]", named.Name), named.Rule.String()))
	}
	additions, unfinished := len(changes), live.unfinished()
	// A finished set that differs is not a dead run's. Taking its marker would leave its rules with no owner.
	for i := range changes {
		changes[i].Overwrites = marked && !unfinished && !want.Exclusive
	}

	settled, ours := want.meanings(), setOf(declared)
	for _, found := range live.Rules {
		if settled[found.Rule] {
			continue
		}
		settled[found.Rule] = true
		change := diff.Removed(declaredRule, found.Rule.String())
		if change.Part = found.Rule.Key(); !ours[change.Part] {
			if !want.Exclusive {
				continue
			}
			change.Field = undeclaredRule
		}
		change.Overwrites = !unfinished || !found.Rule.isDefault()
		changes = append(changes, change)
	}
	// Neutron returns rules in no set order, and drift must read the same from one refresh to the next.
	slices.SortFunc(changes[additions:], func(a, b diff.Change) int { return strings.Compare(a.From, b.From) })
	return changes
}

func (s RuleSetSpec) meanings() map[Rule]bool {
	meanings := make(map[Rule]bool, len(s.Rules))
	for _, named := range s.Rules {
		meanings[named.Rule] = true
	}
	return meanings
}

// missingRules returns the wanted rules that the group lacks, each under the first of its names.
func missingRules(want RuleSetSpec, live RuleSet) []NamedRule {
	present := make(map[Rule]bool, len(live.Rules))
	for _, found := range live.Rules {
		present[found.Rule] = true
	}
	var missing []NamedRule
	for _, named := range want.Rules {
		if !present[named.Rule] {
			present[named.Rule] = true
			missing = append(missing, named)
		}
	}
	return missing
}

func setOf(keys []string) map[string]bool {
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

// Create implements [engine.Driver]. A set is absent only when its group is.
func (RuleSets) Create(context.Context, RuleSetSpec, engine.Marker) (engine.Reply[RuleSet], error) {
	return engine.Reply[RuleSet]{}, errors.New("there is no such group in this project and region; check security_group_id")
}

// Update implements [engine.Driver].
func (d RuleSets) Update(ctx context.Context, write engine.Write[RuleSetSpec, RuleSet]) (engine.Reply[RuleSet], error) {
	return engine.Reply[RuleSet]{}, d.update(ctx, write)
}

func (d RuleSets) update(ctx context.Context, write engine.Write[RuleSetSpec, RuleSet]) error {
	object, marker := write.Object, write.Marker.String()
	tags, edit := object.Live.tags, newEdit(write)
	if !slices.Contains(object.Markers, marker) {
		// An edit that cannot fit must not even leave a marker.
		if _, err := d.deletionsForRoom(ctx, edit); err != nil {
			return err
		}
		key := rulesMark
		if object.Incomplete || len(object.Markers) == 0 && (!write.Spec.Exclusive || slices.ContainsFunc(edit.unwanted, isDefault)) {
			key = unfinishedMark
		}
		return d.addTags(ctx, object.ID, key.tag(marker))
	}

	if !write.Spec.Exclusive && !slices.Contains(markers(tags, sharedMark), marker) {
		if err := d.addTags(ctx, object.ID, sharedMark.tag(marker)); err != nil {
			return err
		}
	}
	replaced := slices.Concat(rulesMark.tagsOf(tags, isNot(marker)), unfinishedMark.tagsOf(tags, isNot(marker)))
	outdated := sharedMark.tagsOf(tags, func(value string) bool { return value != marker || write.Spec.Exclusive })
	if err := d.removeTags(ctx, object.ID, slices.Concat(outdated, replaced)...); err != nil {
		return err
	}
	// An unfinished set had its quota checked when it was marked.
	if done, err := d.carryOut(ctx, edit, !object.Incomplete); !done || !object.Incomplete {
		return err
	}
	if err := d.addTags(ctx, object.ID, rulesMark.tag(marker)); err != nil {
		return err
	}
	return d.removeTags(ctx, object.ID, unfinishedMark.tagsOf(tags, is(marker))...)
}

func isDefault(found LiveRule) bool { return found.Rule.isDefault() }

// Release implements [engine.Driver].
func (d RuleSets) Release(ctx context.Context, object *engine.Object[RuleSet], marker string) (engine.Reply[RuleSet], error) {
	tags := object.Live.tags
	own := slices.Concat(sharedMark.tagsOf(tags, is(marker)), unfinishedMark.tagsOf(tags, is(marker)), rulesMark.tagsOf(tags, is(marker)))
	return engine.Reply[RuleSet]{}, d.removeTags(ctx, object.ID, own...)
}

// Delete implements [engine.Driver]. It removes the set's rules and then its marker, and leaves the group.
func (d RuleSets) Delete(ctx context.Context, write engine.Write[RuleSetSpec, RuleSet]) (engine.Reply[RuleSet], error) {
	want, object := write.Spec, write.Object
	ours := want.meanings()
	doomed := slices.DeleteFunc(slices.Clone(object.Live.Rules), func(found LiveRule) bool { return !want.Exclusive && !ours[found.Rule] })
	if err := d.deleteRules(ctx, doomed); err != nil {
		return engine.Reply[RuleSet]{}, err
	}
	for _, marker := range object.Markers {
		if reply, err := d.Release(ctx, object, marker); err != nil {
			return reply, err
		}
	}
	return engine.Reply[RuleSet]{Gone: true}, nil
}

// Advise implements [engine.Advisor]. It names the rules that an update deletes and no apply declared,
// which the plan's attributes do not show when a set is made exclusive.
func (RuleSets) Advise(_ context.Context, decision engine.Decision, want RuleSetSpec, object *engine.Object[RuleSet]) ([]engine.Notice, error) {
	if decision.Reason == engine.ReasonExists && decision.Ownership == engine.SameOwner && !want.Exclusive {
		return []engine.Notice{{
			Summary: "A security group takes only one rule set",
			Detail: fmt.Sprintf("Group %s (%s) has one already. That holds with exclusive = false too: merge these rules into its map.",
				object.Live.GroupName, want.GroupID),
		}}, nil
	}
	if decision.Action != engine.ActionUpdate {
		return nil, nil
	}
	var undeclared []string
	for _, change := range decision.Changes {
		if change.Field == undeclaredRule {
			undeclared = append(undeclared, change.From)
		}
	}
	if len(undeclared) == 0 {
		return nil, nil
	}
	return []engine.Notice{{
		Summary: "Rules that were added outside Terraform will be deleted",
		Detail: fmt.Sprintf("Group %s (%s) holds rules that its rule set does not list:%sAdd them to rules to keep them, or set exclusive = false.",
			object.Live.GroupName, want.GroupID, Bullets(undeclared)),
	}}, nil
}
