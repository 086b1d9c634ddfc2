package securitygroup

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

var projectAttribute = schema.StringAttribute{
	MarkdownDescription: "The project that the group is in. Defaults to the provider's. An administrator who manages " +
		"another project's group sets it, so that a replacement is made there too.",
	Optional: true, Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseNonNullStateForUnknown()},
	Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
}

// warnOfProject is for the plan after an import. A replacement knows only the configuration, so it is too late then.
func (f *family) warnOfProject(ctx context.Context, configured, imported types.String) (diags diag.Diagnostics) {
	if !configured.IsNull() || imported.IsNull() {
		return nil
	}
	if ours, err := f.connection.Project(ctx); err == nil && ours != imported.ValueString() {
		diags.AddWarning("Imported group is in another project", fmt.Sprintf(
			"If it is ever replaced or deleted, the new one is made in the provider's project. To have it made where this one is, set project_id = %s.", imported))
	}
	return diags
}
