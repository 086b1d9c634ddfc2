package securitygroup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack"
	"terraform-provider-reconcile/internal/openstack/secgroup"
)

// validateEnforcement refuses the rules that no cloud can be trusted with.
func validateEnforcement(config ruleSetModel) diag.Diagnostics {
	argument, _ := config.form()
	entries, _ := config.entries()
	return refuseWiderRules(argument, entries, nil)
}

// planEnforcement runs again in the plan that an apply repeats before it writes, when every line and setting is known.
func (f *family) planEnforcement(ctx context.Context, p *ruleSetPlan) diag.Diagnostics {
	argument, _ := p.Config.form()
	if refuseWiderRules(argument, p.config, nil).HasError() {
		// ignore_changes passes rules from state as if they were written. Validation has seen those that really are.
		if diags := refuseWiderRules(argument, p.config, p.rulesInPlace()); diags.HasError() {
			return diags
		}
	}
	return f.refuseAddressGroups(ctx, argument, p)
}

// rulesInPlace returns the rules that state has for the planned group.
func (p *ruleSetPlan) rulesInPlace() map[secgroup.Rule]bool {
	if p.State == nil || p.State.groupID() != p.Config.groupID() {
		return nil
	}
	entries, _ := p.State.entries()
	return meaningsOf(entries)
}

func refuseWiderRules(argument string, entries []entry, exempt map[secgroup.Rule]bool) diag.Diagnostics {
	var f findings
	for _, e := range entries {
		for _, named := range e.rules {
			if err := named.Rule.CheckEnforcement(); err != nil && !exempt[named.Rule] {
				f.fail(path.Root(argument).AtMapKey(e.key), "Rule may open more than it says",
					fmt.Sprintf("%s: %v.\n\nTo delete the rule, or to destroy the set, take it out of the configuration.", named.Name, err))
				break
			}
		}
	}
	return f.all()
}

const waysOutOfAddressGroups = `List the prefixes in the rule, which every cloud enforces: "from ${join(",", reconcile_address_group.NAME.addresses)}". ` +
	"Or, if the cloud's operator or a test from outside the group confirms that address groups are enforced, set " + enforcedName +
	" = true in the provider's openstack block, or " + enforcedVariable + "=true.\n\nTo destroy the set as it is, run destroy with -refresh=false."

func (f *family) refuseAddressGroups(ctx context.Context, argument string, p *ruleSetPlan) (diags diag.Diagnostics) {
	var names []string
	for _, e := range p.config {
		if slices.ContainsFunc(e.rules, func(named secgroup.NamedRule) bool { return named.Rule.NamesAddressGroup() }) {
			names = append(names, e.rules[0].Name)
		}
	}
	// Nothing is written while the owner or the connection's settings are unknown.
	if len(names) == 0 || p.Engine == nil {
		return nil
	}
	enforced, err := f.addressGroupSupport.enforced(ctx, p.Engine, f.connection)
	if enforced || errors.Is(err, engine.ErrSettingsUnknown) {
		return nil
	}
	summary, finding := "Cloud may not enforce address groups", "This cloud does not show that it runs a later one."
	if err != nil {
		summary, finding = "Could not tell whether the cloud enforces address groups", fmt.Sprintf("Asking this cloud failed: %v. Fix that, and run again.", err)
	}
	diags.AddAttributeError(path.Root(argument), summary, fmt.Sprintf(
		"These rules name an address group:%sMany releases of Neutron before 26 accept such a rule, and open it to every address. %s\n\n%s",
		secgroup.Bullets(names), finding, waysOutOfAddressGroups))
	return diags
}

// askTime bounds the retries of the question to the cloud.
const askTime = time.Minute

// addressGroupSupport is what one run knows of whether its cloud enforces address groups.
type addressGroupSupport struct {
	// vouched is the provider's setting, which spares the question.
	vouched bool

	ask   sync.Once
	shown bool
	err   error
}

func (s *addressGroupSupport) enforced(ctx context.Context, e *engine.Engine, connection *openstack.Connection) (bool, error) {
	if s.vouched {
		return true, nil
	}
	s.ask.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, askTime)
		defer cancel()
		s.err = e.Retry(ctx, "the cloud's extensions", func(ctx context.Context) (err error) {
			s.shown, err = secgroup.ShowsAddressGroupsEnforced(ctx, connection)
			return err
		})
	})
	return s.shown, s.err
}
