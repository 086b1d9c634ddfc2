package securitygroup

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

func validateEnforcement(ruleSetModel) diag.Diagnostics { return nil }

func (*family) planEnforcement(context.Context, *ruleSetPlan) diag.Diagnostics { return nil }
