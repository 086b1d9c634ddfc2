package adapter

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// SameMeaning is a plan modifier that plans the prior value in place of another spelling of it.
type SameMeaning func(a, b string) bool

var _ planmodifier.String = SameMeaning(nil)

// Keep returns prior if it is a spelling of live, for [Resource.Model].
func (same SameMeaning) Keep(prior types.String, live string) types.String {
	if !prior.IsNull() && same(prior.ValueString(), live) {
		return prior
	}
	return types.StringValue(live)
}

// PlanModifyString implements planmodifier.String.
func (same SameMeaning) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if !req.PlanValue.IsNull() && !req.PlanValue.IsUnknown() && !req.StateValue.IsUnknown() {
		resp.PlanValue = same.Keep(req.StateValue, req.PlanValue.ValueString())
	}
}

// Description implements planmodifier.String.
func (SameMeaning) Description(context.Context) string {
	return "Another spelling of the same value plans no change."
}

// MarkdownDescription implements planmodifier.String.
func (same SameMeaning) MarkdownDescription(ctx context.Context) string { return same.Description(ctx) }

// Check is a validator made from a function that says what is wrong with a value.
type Check func(value string) error

var _ validator.String = Check(nil)

// ValidateString implements validator.String.
func (check Check) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := check(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid value for "+req.Path.String(), sentence(err.Error()))
	}
}

// Description implements validator.String.
func (Check) Description(context.Context) string { return "The value must be well formed." }

// MarkdownDescription implements validator.String.
func (check Check) MarkdownDescription(ctx context.Context) string { return check.Description(ctx) }
