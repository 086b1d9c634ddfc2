package dns

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// texts returns the values of a set that are known.
func texts(set types.List) []string {
	var known []string
	for _, element := range set.Elements() {
		if text, ok := element.(types.String); ok && !text.IsNull() && !text.IsUnknown() {
			known = append(known, text.ValueString())
		}
	}
	return known
}

// observedRecords returns the live values, each in the spellings that prior has for it, if any.
func observedRecords(kind privatedns.Type, prior, live []string) types.List {
	had, found := kind.Meanings(prior), kind.Meanings(live)
	kept := slices.DeleteFunc(slices.Clone(prior), func(text string) bool { return !slices.Contains(found, kind.Meaning(text)) })
	added := slices.DeleteFunc(slices.Clone(live), func(text string) bool { return slices.Contains(had, kind.Meaning(text)) })
	elements := []attr.Value{}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(append(kept, added...)))) {
		elements = append(elements, types.StringValue(text))
	}
	return types.ListValueMust(types.StringType, elements)
}

// keepsPriorRecords reports whether to plan the state's records in place of another spelling of them.
// An adoption always does, since its plan should show real differences alone. The answer must not depend
// on the address, which may become known between the plan and the apply.
func keepsPriorRecords(ctx context.Context, planning adapter.Planning[recordSetModel]) bool {
	plan, state := planning.Plan, planning.State
	if state == nil || state.Records.IsNull() || !adapter.FullyKnown(ctx, plan.Records) || !state.kind().Same(texts(plan.Records), texts(state.Records)) {
		return false
	}
	plan.Records = state.Records
	return planning.Imported || len(planning.Plan.Records.Elements()) < 2 || planning.Final(plan)
}
