package securitygroup

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack/secgroup"
	"terraform-provider-reconcile/internal/provider/adapter"
)

type ruleSetModel struct {
	GroupID   types.String `tfsdk:"security_group_id"`
	Exclusive types.Bool   `tfsdk:"exclusive"`
	Rules     types.Map    `tfsdk:"rules"`
}

func (m ruleSetModel) exclusive() bool { return !m.Exclusive.Equal(types.BoolValue(false)) }

func (f *family) ruleSet() *adapter.Resource[ruleSetModel, secgroup.RuleSetSpec, secgroup.RuleSet] {
	return &adapter.Resource[ruleSetModel, secgroup.RuleSetSpec, secgroup.RuleSet]{
		Name:        "security_group_rules",
		Description: "The rules of one OpenStack security group, compared by meaning and changed with the fewest writes.",
		Attributes: map[string]schema.Attribute{
			"security_group_id": schema.StringAttribute{
				MarkdownDescription: "The group's UUID. The group may have been made by anything.",
				Required:            true,
				Validators:          []validator.String{adapter.Check(checkID)},
				PlanModifiers:       []planmodifier.String{adapter.SameMeaning(sameID)},
			},
			"exclusive": schema.BoolAttribute{
				MarkdownDescription: "Whether the group is to hold only these rules, so that all others are deleted, Neutron's default " +
					"egress rules included. With `false`, only rules that this resource has declared are ever deleted. Defaults to `true`.",
				Optional: true, Computed: true, Default: booldefault.StaticBool(true),
			},
			"rules": schema.MapNestedAttribute{
				MarkdownDescription: fmt.Sprintf("Up to %d rules, under names that only Terraform knows. "+
					"In any of a rule's strings, `\"\"` is the same as unset.", secgroup.MaxRules),
				Required: true, PlanModifiers: []planmodifier.Map{plannedLater{}},
				// Given the type, the framework does not build it again for every field of every rule.
				NestedObject: schema.NestedAttributeObject{Attributes: ruleAttributes, CustomType: ruleType},
			},
		},
		Address: []string{"security_group_id"},
		Timeout: 30 * time.Minute,
		Driver: func() engine.ObjectType[secgroup.RuleSetSpec, secgroup.RuleSet] {
			return secgroup.NewRuleSets(f.connection).Type()
		},
		Spec:     ruleSetSpec,
		Model:    ruleSetState,
		Validate: validateRuleSet,
		Plan:     planRuleSet,
		ParseID: func(text string) (map[string]string, error) {
			id, err := secgroup.ParseID(text)
			return map[string]string{"security_group_id": id}, err
		},
		Lister: withinGroups(listByName("Lists the rule set of each of the project's groups.", "Lists only those of the groups of this name.",
			func(ctx context.Context, name string) ([]*engine.Object[secgroup.RuleSet], error) {
				return secgroup.NewRuleSets(f.connection).List(ctx, name)
			})),
	}
}

// canonicalID is for IDs that have been validated.
func canonicalID(text string) string {
	id, _ := secgroup.ParseID(text)
	return id
}

func sameID(a, b string) bool { return canonicalID(a) == canonicalID(b) }

func ruleSetSpec(_ context.Context, m ruleSetModel) (secgroup.RuleSetSpec, diag.Diagnostics) {
	spec := secgroup.RuleSetSpec{GroupID: canonicalID(m.GroupID.ValueString()), Exclusive: m.exclusive()}
	if m.Rules.IsNull() {
		return spec, nil
	}
	rules := decodeRules(m.Rules)
	spec.Rules = make([]secgroup.NamedRule, 0, len(rules))
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		r := rules[name]
		spec.Rules = append(spec.Rules, secgroup.NamedRule{Name: name, Rule: r.meaning(), Description: r.description.ValueString()})
	}
	return spec, nil
}

func ruleSetState(_ context.Context, view adapter.View[ruleSetModel, secgroup.RuleSet]) (ruleSetModel, diag.Diagnostics) {
	declared := make(map[string]bool, len(view.Declared))
	for _, key := range view.Declared {
		declared[key] = true
	}
	exclusive := view.Prior.exclusive()
	return ruleSetModel{
		GroupID:   adapter.SameMeaning(sameID).Keep(view.Prior.GroupID, view.Object.ID),
		Exclusive: types.BoolValue(exclusive),
		Rules:     refreshRules(view.Prior.Rules, view.Object, func(found secgroup.Rule) bool { return exclusive || declared[found.Key()] }),
	}, nil
}

// refreshRules keeps the prior rules that the group still holds, with their names, spellings and
// descriptions, and names the other rules that should show.
func refreshRules(prior types.Map, set *engine.Object[secgroup.RuleSet], shows func(secgroup.Rule) bool) types.Map {
	named := make(map[secgroup.Rule]bool, len(set.Live.Rules))
	for _, found := range set.Live.Rules {
		named[found.Rule] = false
	}
	elements, taken := prior.Elements(), map[string]bool{}
	for name, r := range decodeRules(prior) {
		taken[name] = true
		meaning := r.meaning()
		if _, live := named[meaning]; !live {
			delete(elements, name)
			continue
		}
		named[meaning] = true
		if spelt, problems := secgroup.Parse(r.written()); spelt != meaning || !problems.Valid() {
			elements[name] = canonicalRule(meaning, r.description).value()
		}
	}

	unnamed := slices.DeleteFunc(slices.Clone(set.Live.Rules), func(found secgroup.LiveRule) bool { return named[found.Rule] || !shows(found.Rule) })
	slices.SortFunc(unnamed, func(a, b secgroup.LiveRule) int { return strings.Compare(a.ID, b.ID) })
	for _, found := range unnamed {
		if named[found.Rule] {
			continue
		}
		name := freeName(found.Rule.Name(set.ID), taken)
		named[found.Rule], taken[name] = true, true
		elements[name] = canonicalRule(found.Rule, types.StringValue(found.Description)).value()
	}
	return rulesValue(elements)
}

func freeName(stem string, taken map[string]bool) string {
	name := stem
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	return name
}

func rulesValue(elements map[string]attr.Value) types.Map {
	return types.MapValueMust(ruleType, elements)
}

// withinGroups makes an unmarked set on another owner's group count as that owner's.
func withinGroups(lister *adapter.Lister[secgroup.RuleSet]) *adapter.Lister[secgroup.RuleSet] {
	lister.Parent = func(set secgroup.RuleSet) []string { return set.GroupMarkers }
	return lister
}
