package securitygroup

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/openstack/secgroup"
)

// normalizeRules is the plan modifier of rules. It plans 0.0.0.0/0 or ::/0 for a remote that is unset, and keeps
// the prior spelling of whatever means the same, so that a cloud which gives one for the other causes no change.
//
// It runs for the resource and not on the attribute. Once a nested map's plan is known, the framework visits each
// element and copies the whole map every time, which takes quadratic time.
func normalizeRules(config, state types.Map) types.Map {
	if config.IsNull() || config.IsUnknown() {
		return config
	}
	elements, priors := config.Elements(), decodeRules(state)
	for name, configured := range decodeRules(config) {
		var prior *rule
		if r, ok := priors[name]; ok {
			prior = &r
		}
		elements[name] = planRule(configured, prior).value()
	}
	return rulesValue(elements)
}

// deferToNormalizeRules leaves rules unknown until [normalizeRules] runs, so that the framework skips its visit.
type deferToNormalizeRules struct{}

func (deferToNormalizeRules) PlanModifyMap(_ context.Context, _ planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	resp.PlanValue = types.MapUnknown(ruleType)
}

func (deferToNormalizeRules) Description(context.Context) string {
	return "An unset remote is 0.0.0.0/0 or ::/0, and another spelling of the same rule plans no change."
}

func (m deferToNormalizeRules) MarkdownDescription(ctx context.Context) string {
	return m.Description(ctx)
}

// planRule gives each unset field its default, and keeps the prior spelling of each that means the same.
//
// Terraform plans again during apply, once unknown values are known, and a known value must come out the
// same. So whether a field keeps its spelling depends on it and the prior rule alone, never on the
// fields beside it. When those change the rule's ethertype or remote, a kept spelling may no longer fit:
// ip_version then decides the meaning, and the next refresh corrects the spelling.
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
