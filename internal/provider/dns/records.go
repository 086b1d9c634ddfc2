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
func texts(set types.Set) []string {
	var known []string
	for _, element := range set.Elements() {
		if text, ok := element.(types.String); ok && !text.IsNull() && !text.IsUnknown() {
			known = append(known, text.ValueString())
		}
	}
	return known
}

// observedRecords returns the live values, each in the spellings that prior has for it, if any.
func observedRecords(kind privatedns.Type, prior, live []string) types.Set {
	had, found := kind.Meanings(prior), kind.Meanings(live)
	kept := slices.DeleteFunc(slices.Clone(prior), func(text string) bool { return !slices.Contains(found, kind.Meaning(text)) })
	added := slices.DeleteFunc(slices.Clone(live), func(text string) bool { return slices.Contains(had, kind.Meaning(text)) })
	elements := []attr.Value{}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(append(kept, added...)))) {
		elements = append(elements, types.StringValue(text))
	}
	return types.SetValueMust(types.StringType, elements)
}

// keepsPriorRecords reports whether to plan the state's records in place of another spelling of them.
//
// A plan in which one value is unknown must show the others as they are configured. Terraform plans
// again during apply, and fails if those are then swapped for the state's. That second plan cannot see
// the first, but it follows no refresh, and an empty plan never gets one. So a set of several values
// keeps its old spelling only after a refresh and when nothing else changes; any other update brings
// state to the new spelling, without a write for it. An adoption keeps it too, since its plan should
// show real differences alone.
func (f *family) keepsPriorRecords(ctx context.Context, planning adapter.Planning[recordSetModel]) bool {
	plan, state := planning.Plan, planning.State
	if state == nil || state.Records.IsNull() || !adapter.FullyKnown(ctx, plan.Records) ||
		!plan.Type.Equal(state.Type) || !plan.Name.Equal(state.Name) || !plan.ZoneID.Equal(state.ZoneID) ||
		!plan.kind().Same(texts(plan.Records), texts(state.Records)) {
		return false
	}
	if planning.Imported || len(plan.Records.Elements()) < 2 {
		return true
	}
	id, _ := state.id()
	_, refreshed := f.refreshed.Load(id)
	return refreshed && planning.Idle && plan.TTL.Equal(state.TTL) && plan.Metadata.Equal(state.Metadata)
}
