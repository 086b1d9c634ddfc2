package adapter

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// ProviderSets is every [Set] of a provider. The server declares them to Terraform, and enforces their limits.
type ProviderSets struct {
	Settings SchemaSets
	// Resources and DataSources are by type name.
	Resources, DataSources map[string]SchemaSets
}

// SchemaSets is the sets of one schema. The zero SchemaSets has none.
type SchemaSets struct {
	tree  setTree
	whole attr.Type
}

// SetsOf finds a provider's sets.
func SetsOf(ctx context.Context, p provider.Provider) ProviderSets {
	var own provider.SchemaResponse
	p.Schema(ctx, provider.SchemaRequest{}, &own)
	sets := ProviderSets{
		Settings:  SchemaSets{setsIn(own.Schema.Attributes, own.Schema.Blocks), own.Schema.Type()},
		Resources: map[string]SchemaSets{}, DataSources: map[string]SchemaSets{},
	}
	for _, newResource := range p.Resources(ctx) {
		var name resource.MetadataResponse
		var its resource.SchemaResponse
		newResource().Metadata(ctx, resource.MetadataRequest{ProviderTypeName: ProviderName}, &name)
		newResource().Schema(ctx, resource.SchemaRequest{}, &its)
		sets.Resources[name.TypeName] = SchemaSets{setsIn(its.Schema.Attributes, its.Schema.Blocks), its.Schema.Type()}
	}
	for _, newDataSource := range p.DataSources(ctx) {
		var name datasource.MetadataResponse
		var its datasource.SchemaResponse
		newDataSource().Metadata(ctx, datasource.MetadataRequest{ProviderTypeName: ProviderName}, &name)
		newDataSource().Schema(ctx, datasource.SchemaRequest{}, &its)
		sets.DataSources[name.TypeName] = SchemaSets{setsIn(its.Schema.Attributes, its.Schema.Blocks), its.Schema.Type()}
	}
	return sets
}

// Declare changes the framework's schemas, which have lists in place of sets, into those that Terraform is to see.
func (s ProviderSets) Declare(schemas *tfprotov6.GetProviderSchemaResponse) {
	s.Settings.declare(schemas.Provider)
	for name, schema := range schemas.ResourceSchemas {
		s.Resources[name].declare(schema)
	}
	for name, schema := range schemas.DataSourceSchemas {
		s.DataSources[name].declare(schema)
	}
}

func (s SchemaSets) declare(schema *tfprotov6.Schema) {
	if schema != nil {
		s.tree.declare(schema.Block.Attributes, schema.Block.BlockTypes)
	}
}

// CheckSizes returns an error if a configuration has a set that is past its limit.
func (s SchemaSets) CheckSizes(ctx context.Context, config *tfprotov6.DynamicValue) []*tfprotov6.Diagnostic {
	if s.tree.empty() || config == nil {
		return nil
	}
	// The framework reports a configuration that cannot be read.
	if value, err := config.Unmarshal(s.whole.TerraformType(ctx)); err == nil {
		if refusal := s.tree.tooLarge(value, nil); refusal != nil {
			return []*tfprotov6.Diagnostic{refusal}
		}
	}
	return nil
}
