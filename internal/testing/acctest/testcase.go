package acctest

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"terraform-provider-reconcile/internal/provider"
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// Main is the TestMain of a package that uses this one.
func Main(m *testing.M) {
	cli, err := sandboxtest.CLIPath()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	settings := map[string]string{"TF_ACC_TERRAFORM_PATH": cli}
	if sandboxtest.IsOpenTofu() {
		settings["TF_ACC_PROVIDER_NAMESPACE"], settings["TF_ACC_PROVIDER_HOST"] = "hashicorp", "registry.opentofu.org"
	}
	for name, value := range settings {
		if err := os.Setenv(name, value); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	sandboxtest.Main(m)
}

// Version is the provider's in [Run] and [Direct].
const Version = "0.0.0-test"

func newServer() (tfprotov6.ProviderServer, error) {
	return provider.NewServer(Version, os.Getenv)
}

// Run runs a test case through the real CLI, whether or not TF_ACC is set: it needs no cloud account.
func Run(t *testing.T, testCase resource.TestCase) {
	t.Helper()
	sandboxtest.NeedsProgram(t, "the CLI")
	testCase.ProtoV6ProviderFactories = map[string]func() (tfprotov6.ProviderServer, error){adapter.ProviderName: newServer}
	resource.UnitTest(t, testCase)
}

// Plans expects a step's plan to hold one action for a resource.
func Plans(address string, action plancheck.ResourceActionType, more ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: append(more, plancheck.ExpectResourceAction(address, action))}
}

// Says matches the phrases in order, wherever the CLI has wrapped their lines.
func Says(phrases ...string) *regexp.Regexp {
	patterns := make([]string, len(phrases))
	for i, phrase := range phrases {
		patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(phrase), " ", `\s+`)
	}
	return regexp.MustCompile("(?s)" + strings.Join(patterns, ".*"))
}

// WantText fails the test unless text holds the phrases in order.
func WantText(t testing.TB, text string, phrases ...string) {
	t.Helper()
	if !Says(phrases...).MatchString(text) {
		t.Errorf("want %q in:\n%s", phrases, text)
	}
}
