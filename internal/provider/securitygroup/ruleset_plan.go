package securitygroup

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/openstack/secgroup"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// plannedLater leaves the rules unknown for planRuleSet to fill in. That keeps the framework from visiting
// each rule for plan modifiers, which copies the whole map every time and so takes quadratic time.
type plannedLater struct{}

func (plannedLater) PlanModifyMap(_ context.Context, _ planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	resp.PlanValue = types.MapUnknown(ruleType)
}

func (plannedLater) Description(context.Context) string {
	return "Another spelling of the same rule plans no change."
}

func (m plannedLater) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func planRuleSet(_ context.Context, planning adapter.Planning[ruleSetModel]) (ruleSetModel, diag.Diagnostics) {
	plan := planning.Plan
	c := comparison{config: decodeRules(planning.Config.Rules), declared: planning.Declared, imported: planning.Imported, exclusive: plan.exclusive()}
	if state := planning.State; state != nil {
		c.prior = decodeRules(state.Rules)
		c.madeExclusive = !state.exclusive() && c.exclusive
	}
	if !planning.Config.Rules.IsUnknown() {
		elements := planning.Config.Rules.Elements()
		for name, config := range c.config {
			var prior *rule
			if r, ok := c.prior[name]; ok {
				prior = &r
			}
			elements[name] = planRule(config, prior).value()
		}
		plan.Rules = rulesValue(elements)
	}
	c.settled = !plan.Rules.IsUnknown()
	for _, element := range plan.Rules.Elements() {
		c.settled = c.settled && !element.IsUnknown()
	}
	return plan, c.warnings()
}

// planRule gives each unset field its default, and keeps the prior spelling of each that means the same.
//
// Terraform plans again during apply, once unknown values are known, and a known value must come out the
// same. So whether a field keeps its spelling depends on it and the prior rule alone, never on the
// fields beside it. When those change the rule's ethertype or remote, a kept spelling may no longer fit:
// ip_version then settles the meaning, and the next refresh corrects the spelling.
func planRule(config rule, prior *rule) rule {
	written := config.written()
	meaning, _ := secgroup.Parse(written)
	planned := canonicalRule(meaning, config.description)
	if config.description.IsNull() {
		planned.description = types.StringValue("")
	}
	if !config.known(secgroup.Ethertype) || written.Blank(secgroup.Ethertype) && !config.known(secgroup.RemotePrefix) {
		planned.ipVersion = types.Int64Unknown()
	}

	var before secgroup.Rule
	var wasSpelt secgroup.Fields
	if prior != nil {
		before = prior.meaning()
		wasSpelt = before.Fields()
	}
	defaults := meaning.Fields()
	for i, given := range config.fields {
		field := secgroup.Field(i)
		keepable := prior != nil && !isPort(field) && !prior.fields[i].IsNull()
		switch {
		case given.IsUnknown():
			planned.fields[i] = given
		case given.IsNull() && !config.known(defaultDependsOn[field]...):
			planned.fields[i] = types.StringUnknown()
			if isPort(field) {
				planned.fields[i] = types.Int64Unknown()
			}
		case keepable && given.IsNull() && defaults[i] == wasSpelt[i],
			keepable && !given.IsNull() && before.Spells(field, written[i]):
			planned.fields[i] = prior.fields[i]
		case !given.IsNull():
			planned.fields[i] = given
		}
	}
	return planned
}

// defaultDependsOn lists the fields that decide what an unset field stands for.
var defaultDependsOn = map[secgroup.Field][]secgroup.Field{
	secgroup.Ethertype:    {secgroup.RemotePrefix},
	secgroup.PortMin:      {secgroup.Protocol, secgroup.PortMax},
	secgroup.PortMax:      {secgroup.Protocol, secgroup.PortMin},
	secgroup.RemotePrefix: {secgroup.Ethertype, secgroup.RemoteGroup, secgroup.RemoteAddressGroup},
}
