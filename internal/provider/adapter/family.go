package adapter

import (
	"context"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/redact"
)

// ProviderName prefixes every type name.
const ProviderName = "reconcile"

// Family is one backend's share of the provider. Each provider instance has its own.
type Family interface {
	// Block returns the name and schema of the family's settings.
	Block() (string, schema.SingleNestedBlock)

	// Configure keeps the settings, which are null if the block is left out and may hold unknown values.
	// It reads no file, makes no request and reports no missing setting: those wait for first use, so
	// that a configuration which does not use the backend needs nothing of it.
	Configure(ctx context.Context, settings types.Object, host Host) diag.Diagnostics

	// AddTo offers the family's resources, data sources and functions.
	AddTo(surface *Surface)
}

// Host is what the provider gives each family's connection.
type Host struct {
	UserAgent string
	// Secrets is where a connection registers each credential that it finds.
	Secrets *redact.Secrets
}

// Surface is all that the provider offers.
type Surface struct {
	Resources     []func() resource.Resource
	DataSources   []func() datasource.DataSource
	ListResources []func() list.ListResource
	Functions     []func() function.Function
	// Types is by type name.
	Types map[string]ResourceType
}

// FullyKnown reports whether a value has no unknown part.
func FullyKnown(ctx context.Context, value attr.Value) bool {
	raw, err := value.ToTerraformValue(ctx)
	return err == nil && raw.IsFullyKnown()
}

// Setting returns an argument, or else the first of the environment variables that is set.
func Setting(argument types.String, variables ...string) string {
	if value := argument.ValueString(); value != "" {
		return value
	}
	for _, variable := range variables {
		if value := os.Getenv(variable); value != "" {
			return value
		}
	}
	return ""
}
