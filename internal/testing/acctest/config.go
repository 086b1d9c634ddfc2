package acctest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// Owner is the owner that tests use unless they need another.
const Owner = "test-owner"

// Settings is the body of a provider block.
type Settings string

// SettingsFor reaches env's backends through its proxy. extra holds further arguments.
func SettingsFor(env *sandboxtest.Env, owner string, extra ...string) Settings {
	lines := append([]string{fmt.Sprintf("owner = %q", owner)}, extra...)
	if env.Azure != nil {
		lines = append(lines, AzureBlock(env, ""))
	}
	if o := env.OpenStack; o != nil {
		lines = append(lines, fmt.Sprintf(`openstack {
  auth_url            = %q
  region              = %q
  user_name           = %q
  password            = %q
  project_name        = %q
  user_domain_name    = %[6]q
  project_domain_name = %[6]q
  cacert_file         = %[7]q
}`, o.AuthURL, o.Region, o.Username, o.Password, o.ProjectName, o.DomainName, o.CAFile))
	}
	if k := env.Kubernetes; k != nil {
		lines = append(lines, fmt.Sprintf("kubernetes {\n  config_path = %q\n}", k.Kubeconfig))
	}
	return Settings(strings.Join(lines, "\n"))
}

// AzureBlock is the azure block for env's simulator. extra holds further arguments.
func AzureBlock(env *sandboxtest.Env, extra string) string {
	a := env.Azure
	return fmt.Sprintf(`azure {
  metadata_host   = %q
  ca_file         = %q
  subscription_id = %q
  tenant_id       = %q
  client_id       = %q
  client_secret   = %q
  use_cli         = false
  %s
}`, a.MetadataHost, a.CAFile, a.SubscriptionID, a.TenantID, a.ClientID, a.ClientSecret, extra)
}

// Block is the whole provider block.
func (s Settings) Block() string {
	return "provider \"reconcile\" {\n" + string(s) + "\n}\n"
}

// ResourceBlock is a resource with the given lines in it.
func ResourceBlock(typeName, name string, lines ...string) string {
	return fmt.Sprintf("resource %q %q {\n%s\n}\n", typeName, name, strings.Join(lines, "\n"))
}

// DifferingArguments names the arguments and blocks that are not written alike in two bodies.
func DifferingArguments(t testing.TB, a, b string) []string {
	t.Helper()
	written := func(body string) map[string]string {
		file, diags := hclsyntax.ParseConfig([]byte(body+"\n"), "test.tf", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		parsed, _ := file.Body.(*hclsyntax.Body)
		texts := map[string]string{}
		for name, attribute := range parsed.Attributes {
			texts[name] = string(attribute.Expr.Range().SliceBytes(file.Bytes))
		}
		for _, block := range parsed.Blocks {
			texts[block.Type] += string(block.Range().SliceBytes(file.Bytes))
		}
		return texts
	}
	inA, inB := written(a), written(b)
	names := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(inA)), maps.Keys(inB))))
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return inA[name] == inB[name] })
}
