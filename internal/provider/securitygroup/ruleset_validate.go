package securitygroup

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-reconcile/internal/openstack/secgroup"
)

// mostProblems keeps a mistake that is repeated in thousands of rules readable, and quick to report.
const mostProblems = 50

func validateRuleSet(_ context.Context, config ruleSetModel) diag.Diagnostics {
	var errs, warnings diag.Diagnostics
	root := path.Root("rules")
	if count := len(config.Rules.Elements()); count > secgroup.MaxRules {
		errs.AddAttributeError(root, "Too many rules", fmt.Sprintf("There are %d rules, and a set takes up to %d. "+
			"Spread them over several groups, or gather prefixes in an address group.", count, secgroup.MaxRules))
		return errs
	}
	report := func(name, field, warning, message string) {
		at, detail := root.AtMapKey(name).AtName(field), fmt.Sprintf("rules[%q].%s: %s.", name, field, message)
		if warning == "" && len(errs) < mostProblems {
			errs.AddAttributeError(at, "Invalid rule", detail)
		} else if warning != "" && len(warnings) < mostProblems {
			warnings.AddAttributeWarning(at, warning, detail)
		}
	}

	// OpenTofu crashes on a plan that holds a null rule.
	for name, element := range config.Rules.Elements() {
		if element.IsNull() && len(errs) < mostProblems {
			errs.AddAttributeError(root.AtMapKey(name), "Invalid rule", fmt.Sprintf("rules[%q] is null. To leave rules out, "+
				"filter the map: { for name, rule in ... : name => rule if rule != null }.", name))
		}
	}
	rules := decodeRules(config.Rules)
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		r := rules[name]
		_, problems := secgroup.Parse(r.written())
		for _, problem := range problems {
			if r.known(problem.Fields...) {
				report(name, problem.Fields[0].String(), problem.Warning, problem.Message)
			}
		}
		if err := secgroup.CheckText(r.description.ValueString()); err != nil {
			report(name, descriptionName, "", err.Error())
		}
	}
	return slices.Concat(errs, warnings)
}
