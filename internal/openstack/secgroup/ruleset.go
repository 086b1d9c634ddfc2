package secgroup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/openstack"
)

// MaxRules is the most rules that a set may have.
const MaxRules = 10_000

// NamedRule is a wanted rule.
type NamedRule struct {
	// Name says where the configuration has the rule: `allow["web"]`.
	Name        string
	Rule        Rule
	Description string
	// Numbered says that the protocol is written as a number, which is all that some clouds take.
	Numbered bool
}

// RuleSetSpec is the wanted rules of one set.
type RuleSetSpec struct {
	GroupID string
	// Name tells the set from others on its group. One of them may have none.
	Name string
	// Exclusive says that the group is to have no rule that no set holds.
	Exclusive bool
	// ExclusiveByDefault says that the set is exclusive, and that nobody has written so.
	ExclusiveByDefault bool
	// Rules may give one rule several names. It is nil, as against empty, while the rules are not known.
	Rules []NamedRule
	// Adopts is what the plan says of rules that the set has found in place: true makes one the set's own,
	// and false leaves it whose it was.
	Adopts map[Rule]bool
	// Names is for messages.
	Names Names
}

func (s RuleSetSpec) String() string { return describeSet(s.Name, s.GroupID) }

func describeSet(name, group string) string {
	if name == "" {
		return "the rule set of group " + group
	}
	return fmt.Sprintf("the rule set %q of group %s", name, group)
}

// ImportID implements [engine.Spec].
func (s RuleSetSpec) ImportID() string { return strings.TrimSuffix(s.GroupID+"/"+s.Name, "/") }

// ParseSetID reads "<group's UUID>" or "<group's UUID>/<set's name>".
func ParseSetID(text string) (RuleSetSpec, error) {
	group, name, named := strings.Cut(text, "/")
	id, err := ParseID(group)
	if err == nil && named {
		err = CheckSetName(name)
	}
	return RuleSetSpec{GroupID: id, Name: name}, err
}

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
	// key is the Rule's.
	key  string
	wire wireRule
}

func (r LiveRule) hold() holdKey { return holdKeyOf(r.key) }

// RuleSet is one set, and every rule of its group. A race can leave several rules with one meaning.
type RuleSet struct {
	GroupID, GroupName, Name string
	Rules                    []LiveRule
	// GroupMarkers are the markers of the group itself.
	GroupMarkers []string

	project  string
	revision *int
	tags     []string
	names    setNames
	own      setMarks
	others   neighbours
	// defaults is the rules that the group was made with. It is read only for a set that is not finished.
	defaults []Rule
	// empty says that the set would take nothing that anyone made.
	empty bool
	// released says that the set has given up holds in this run, so one that state has and the tags lack is not lost.
	released bool
	// restored says that the group has restoredMark.
	restored bool
	// want is the spec that the set was observed for.
	want RuleSetSpec
}

type setID struct{ group, name string }

func (s RuleSet) id() setID { return setID{s.GroupID, s.Name} }

// Names is those of the spec that the set was observed for.
func (s RuleSet) Names() Names {
	names := s.want.Names
	names.self = s.GroupID
	return names
}

// Exclusive reports whether the set is marked as exclusive. One that has no marker counts as such.
func (s RuleSet) Exclusive() bool { return s.own.exclusive || !s.own.marked() }

// Recorded reports whether the group's tags list all the rules that the set holds.
func (s RuleSet) Recorded() bool { return s.own.recorded && s.own.marked() }

// OnlyFoundByOthers reports whether other sets hold a rule, and say that none of them made it.
func (s RuleSet) OnlyFoundByOthers(rule LiveRule) bool {
	made, held := s.others.holds[rule.hold()]
	return held && !made && !s.others.unrecorded
}

// RuleSets drives the rule sets of groups. A set exists for as long as its group does, and its marks are
// tags on the group.
type RuleSets struct{ neutron }

// NewRuleSets returns the driver. It learns of the cloud as it goes, so one should serve a whole run.
func NewRuleSets(connection *openstack.Connection) RuleSets { return RuleSets{newNeutron(connection)} }

// Groups returns a driver for groups that shares its reads with this one.
func (d RuleSets) Groups() Groups { return Groups(d) }

// Type returns the driver as the engine takes it.
func (d RuleSets) Type() engine.ObjectType[RuleSetSpec, RuleSet] {
	return engine.ObjectType[RuleSetSpec, RuleSet]{Noun: setNoun, Driver: d}
}

const setNoun = "security group rule set"

// setKey is a set's key in the ledger.
func setKey(groupID, name string) string {
	return engine.Key(setNoun, RuleSetSpec{GroupID: groupID, Name: name}.ImportID())
}

func liveRules(group wireGroup) []LiveRule {
	rules := make([]LiveRule, len(group.Rules))
	for i, wire := range group.Rules {
		rule := wire.meaning()
		rules[i] = LiveRule{ID: wire.ID, Rule: rule, Description: wire.Description, key: rule.Key(), wire: wire}
	}
	return rules
}

func readRuleSet(group wireGroup, names setNames) RuleSet {
	return RuleSet{
		GroupID: group.ID, GroupName: group.Name, Name: names.own[0], Rules: liveRules(group), GroupMarkers: observeGroup(group).Markers,
		project: group.Project, revision: group.Revision, tags: group.Tags, names: names, own: names.read(group.Tags), others: readNeighbours(group.Tags, names.own...),
		restored: len(markers(group.Tags, restoredMark)) > 0,
	}
}

func observeRuleSet(group wireGroup, spec RuleSetSpec) *engine.Object[RuleSet] {
	return observeUnder(onlyName(spec.Name), group, spec)
}

func observeUnder(names setNames, group wireGroup, spec RuleSetSpec) *engine.Object[RuleSet] {
	spec.GroupID = group.ID
	live := readRuleSet(group, names)
	live.want = spec
	observation := engine.Observation{
		ID: spec.ImportID(), Name: live.String(), Version: version(group.Revision),
		PauseMark: paused(group.Tags), Markers: live.own.markers, Incomplete: live.own.unfinished,
	}
	if !live.own.marked() {
		observation.Tools = group.tools()
	}
	if observation.Incomplete {
		observation.Status = "its first apply has not finished"
	}
	// A plan does not show another set's rules, so one that is let go of after the plan is not this apply's to delete.
	listed := spec.meanings()
	for _, found := range live.Rules {
		if listed[found.Rule] || live.own.holds.has(found.hold()) || !live.others.holds.has(found.hold()) {
			observation.Parts = append(observation.Parts, found.key)
		}
	}
	slices.Sort(observation.Parts)
	return &engine.Object[RuleSet]{Observation: observation, Live: live}
}

func (s RuleSetSpec) meanings() map[Rule]bool {
	meanings := make(map[Rule]bool, len(s.Rules))
	for _, named := range s.Rules {
		meanings[named.Rule] = true
	}
	return meanings
}

// Observe implements [engine.Driver].
func (d RuleSets) Observe(ctx context.Context, query engine.Query[RuleSetSpec]) (*engine.Object[RuleSet], error) {
	group, err := d.groupAfterWrites(ctx, query.Spec.GroupID, query.Shared)
	if group == nil {
		return nil, err
	}
	if query.IsNew != nil {
		group = group.beforeNewSets(query.Spec.Name, query.IsNew)
	}
	object := observeUnder(namesOf(group.Tags, query), *group, query.Spec)
	live := &object.Live
	live.released = d.learnt.released.Load(live.id())
	if live.needsRename(query.Spec.Name) {
		object.ID = cmp.Or(query.ID, object.ID)
	}
	// A data source has no drift.
	if query.Ownership != nil {
		if object.Drift, err = d.unheldDrift(ctx, *live); err != nil {
			return nil, err
		}
		if err := d.reportBreaches(ctx, *live, &object.Observation); err != nil {
			return nil, err
		}
	}
	if live.own.marked() && !live.own.unfinished {
		return object, nil
	}
	live.defaults = stockMeanings()
	if live.empty = !query.Spec.Exclusive || live.hasOnlyDefaults(); !live.empty {
		if live.defaults, err = d.DefaultRules(ctx, group.ID); err != nil {
			return nil, err
		}
		live.empty = live.hasOnlyDefaults()
	}
	return object, nil
}

// beforeNewSets returns the group without the other sets that have a new marker, and the rules that they have made.
func (g wireGroup) beforeNewSets(own string, isNew func(marker string) bool) *wireGroup {
	for _, set := range readSets(g.Tags) {
		if set.name == own || !slices.ContainsFunc(set.markers, isNew) {
			continue
		}
		_, g.Tags = splitTags(g.Tags, set.name)
		others := readNeighbours(g.Tags)
		g.Rules = slices.DeleteFunc(slices.Clone(g.Rules), func(wire wireRule) bool {
			key := holdKeyOf(wire.meaning().Key())
			return set.holds[key] && !others.holds.has(key)
		})
	}
	return &g
}

// hasOnlyDefaults passes over the rules of other sets.
func (s RuleSet) hasOnlyDefaults() bool {
	return s.others.unrecorded || !slices.ContainsFunc(s.Rules, func(found LiveRule) bool {
		return !slices.Contains(s.defaults, found.Rule) && !s.others.holds.has(found.hold())
	})
}

// Amend implements [engine.Amender]. A set that is unmarked and empty counts as absent. On another owner's
// group, that holds only for a named set that is not exclusive, since it takes nothing from that owner.
func (RuleSets) Amend(s engine.Situation, d engine.Decision, set *engine.Object[RuleSet]) engine.Decision {
	if d.Ownership == engine.Unmarked && set.Live.empty && !s.Policy.Paused && !set.PauseMark {
		guest := set.Live.want.Name != "" && !set.Live.want.Exclusive
		switch group, _ := s.Owners.OwnershipOf(&engine.Observation{Markers: set.Live.GroupMarkers}); {
		case group >= engine.PreviousOwner && !guest:
		case s.Intent == engine.IntentCreate:
			d = d.With(engine.ActionCreate, "")
		case d.Reason == engine.ReasonMarkerLost && !slices.ContainsFunc(d.Changes, func(c diff.Change) bool { return c.Part != "" && c.Field != defaultRule }):
			// A destroy that was killed after its last write leaves this, and it takes no more than a create would.
			d = d.With(engine.ActionAdopt, engine.ReasonRestore)
		}
	}
	if set != nil {
		d = refuseDefaultDeletions(s, d, set.Live)
		d = refuseUnnamedGuest(s, d, set.Live)
		d = restoreLostMarker(s, d, set.Live)
		d = refuseInDoubt(s, d, set.Live)
		d = removeLastCount(s, d, set.Live)
		d = refuseTakenName(s, d, set.Live)
	}
	return withdrawFromRace(s, d, false)
}

// List returns the sets of the project's groups, or of those of one name. A group's unnamed set is listed
// if it is marked, or if the group has no set at all, or a rule that no set holds.
func (d RuleSets) List(ctx context.Context, groupName string) ([]*engine.Object[RuleSet], error) {
	groups, err := d.groups(ctx, groupName, nil)
	var sets []*engine.Object[RuleSet]
	for _, group := range groups {
		unnamed := observeRuleSet(group, RuleSetSpec{})
		named := unnamed.Live.others.sets
		if unnamed.Live.own.marked() || len(named) == 0 || len(unnamed.Parts) > 0 {
			sets = append(sets, unnamed)
		}
		for _, set := range named {
			if CheckSetName(set.name) == nil {
				sets = append(sets, observeRuleSet(group, RuleSetSpec{Name: set.name}))
			}
		}
	}
	return sets, err
}

// String names the set by its group's name.
func (s RuleSet) String() string { return describeSet(s.Name, cmp.Or(s.GroupName, s.GroupID)) }

// Create implements [engine.Driver]. A set is absent only when its group is.
func (RuleSets) Create(_ context.Context, want RuleSetSpec, _ mark.Marker) (engine.Reply[RuleSet], error) {
	return engine.Reply[RuleSet]{}, missingGroup(want)
}

func missingGroup(want RuleSetSpec) error {
	return engine.Refuse("The group of a rule set does not exist", "there is no such group as %s in this project and region. Correct security_group_id", want.GroupID)
}
