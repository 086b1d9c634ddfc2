package provider_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-reconcile/internal/provider"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// TestEveryPageHasAnExampleThatValidates goes by the provider's schema, so that a new resource cannot be missed.
func TestEveryPageHasAnExampleThatValidates(t *testing.T) {
	t.Parallel()
	schemas := providerSchemas(t)
	examples := [][]string{{"provider/provider.tf"}}
	for name := range schemas.ResourceSchemas {
		acctest.Examples(t, "resources/"+name+"/import.sh")
		examples = append(examples, []string{"resources/" + name + "/resource.tf", "resources/" + name + "/import-by-identity.tf"})
	}
	for name := range schemas.DataSourceSchemas {
		examples = append(examples, []string{"data-sources/" + name + "/*"})
	}
	for name := range schemas.Functions {
		examples = append(examples, []string{"functions/" + name + "/*"})
	}
	for name := range schemas.ListResourceSchemas {
		if !sandboxtest.IsOpenTofu() {
			examples = append(examples, []string{"list-resources/" + name + "/*"})
		}
	}

	// One workspace serves them all, since init costs more than validate.
	w := acctest.NewWorkspace(t, sandboxtest.New(t))
	w.Init()
	for _, patterns := range examples {
		if sandboxtest.IsOpenTofu() {
			// It has no import by identity.
			patterns = patterns[:1]
		}
		w.Clear()
		w.CopyExamples(patterns...)
		if !strings.Contains(w.Read("provider.tf")+w.Read("function.tf"), "required_providers") {
			w.Write("versions.tf", acctest.Requirements)
		}
		validate := []string{"validate"}
		if w.Read("list-resource.tfquery.hcl") != "" {
			w.Write("main.tf", `provider "reconcile" {}`)
			validate = append(validate, "-query")
		}
		if output, _ := w.Run(validate...); !strings.Contains(output, "The configuration is valid.") {
			t.Errorf("%v:\n%s", patterns, output)
		}
	}
}

func TestEveryAttributeIsDescribed(t *testing.T) {
	t.Parallel()
	var checkAttributes func(string, []*tfprotov6.SchemaAttribute)
	checkAttributes = func(at string, attributes []*tfprotov6.SchemaAttribute) {
		for _, attribute := range attributes {
			if attribute.Description == "" {
				t.Errorf("%s.%s has no description", at, attribute.Name)
			}
			if attribute.NestedType != nil {
				checkAttributes(at+"."+attribute.Name, attribute.NestedType.Attributes)
			}
		}
	}
	var checkBlock func(string, *tfprotov6.SchemaBlock)
	checkBlock = func(at string, block *tfprotov6.SchemaBlock) {
		checkAttributes(at, block.Attributes)
		for _, nested := range block.BlockTypes {
			checkBlock(at+"."+nested.TypeName, nested.Block)
		}
	}

	schemas := providerSchemas(t)
	checkBlock("provider", schemas.Provider.Block)
	for _, group := range []map[string]*tfprotov6.Schema{schemas.ResourceSchemas, schemas.DataSourceSchemas, schemas.ListResourceSchemas} {
		for name, schema := range group {
			checkBlock(name, schema.Block)
		}
	}
}

func TestEveryResourceIsASubject(t *testing.T) {
	t.Parallel()
	resources := providerSchemas(t).ResourceSchemas
	for _, subject := range subjects {
		delete(resources, "reconcile_"+subject.name)
	}
	for name := range resources {
		t.Errorf("%s has no row in subjects", name)
	}
}

func providerSchemas(t *testing.T) *tfprotov6.GetProviderSchemaResponse {
	t.Helper()
	schemas, err := providerserver.NewProtocol6(provider.New("test"))().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || len(schemas.Diagnostics) > 0 {
		t.Fatal(err, schemas)
	}
	return schemas
}
