package securitygroup

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/openstack/secgroup"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// ruleSetPlan is one plan of a rule set.
type ruleSetPlan struct {
	adapter.Planning[ruleSetModel]
	config, prior []entry
	// wanted is the rules of the entries that are known, and known says that all are.
	wanted map[secgroup.Rule]bool
	known  bool
	fates  fates
}

func (p *ruleSetPlan) listsRules() bool {
	_, value := p.Config.form()
	return !value.IsNull()
}

func (f *family) planRuleSet(ctx context.Context, planning adapter.Planning[ruleSetModel]) (ruleSetModel, diag.Diagnostics) {
	// A line that was unknown is checked here, when Terraform plans again during apply.
	if diags := validateLines(planning.Config.Allow); diags.HasError() {
		return planning.Plan, diags.Errors()
	}
	p := &ruleSetPlan{Planning: planning}
	p.config, p.known = p.Config.entries()
	p.wanted = meaningsOf(p.config)
	if diags := f.planEnforcement(ctx, p); diags.HasError() {
		return planning.Plan, diags
	}
	if p.State == nil {
		p.Plan.Rules, p.fates = normalizeRules(p.Config.Rules, types.MapNull(ruleType)), p.fatesAtCreate(ctx, f.ruleSets())
	} else {
		p.prior, _ = p.State.entries()
		p.Plan.Rules, p.fates = normalizeRules(p.Config.Rules, p.State.Rules), p.plannedFates()
	}
	if p.Plan.Existing = types.MapUnknown(types.StringType); p.fates != nil {
		p.Plan.Existing = p.fates.value(p.Plan.groupID())
	}
	p.keepRespeltLines()
	return p.Plan, p.diagnostics()
}

// keepRespeltLines plans no change where every line means what it did. Terraform lets a map of strings keep its
// prior value only as a whole, so beside a real change a respelt line shows as one, and writes nothing.
func (p *ruleSetPlan) keepRespeltLines() {
	if p.State == nil || !p.known || p.Plan.Allow.IsNull() || p.State.Allow.IsNull() || p.Plan.Allow.Equal(p.State.Allow) {
		return
	}
	same := slices.EqualFunc(p.config, p.prior, func(a, b entry) bool {
		mine, theirs := meaningsOf([]entry{a}), meaningsOf([]entry{b})
		return a.key == b.key && a.description.Equal(b.description) && maps.Equal(mine, theirs)
	})
	asBefore := p.Plan
	if asBefore.Allow = p.State.Allow; same && p.Final(asBefore) {
		p.Plan = asBefore
	}
}
