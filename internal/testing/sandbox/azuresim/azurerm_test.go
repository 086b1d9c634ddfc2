//go:build soak

package azuresim_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

// azurerm sleeps for over two minutes after it deletes a link.
func TestAccAzureRMManagesEveryType(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure)
	sim, terraform := env.Azure.Sim, azureRM(t, env)
	network := azuresim.VirtualNetworkID(azuresim.SubscriptionID, azuresim.ResourceGroup, "hub")
	run := func(stage string, args ...string) {
		t.Helper()
		terraform(append(args, "-var=stage="+stage, "-var=virtual_network_id="+network)...)
	}
	zone := zoneID("azurerm.internal")

	for _, stage := range []string{"created", "updated"} {
		run(stage, "apply", "-auto-approve")
		tags := map[string]string{"stage": stage}
		want := []azuresim.Zone{{
			ID: zone, Name: "azurerm.internal", ProvisioningState: "Succeeded", Tags: tags,
			Links: []azuresim.Link{{
				ID: zone + "/virtualNetworkLinks/hub", Name: "hub", ProvisioningState: "Succeeded", Tags: tags,
				VirtualNetworkID: network, RegistrationEnabled: true,
			}},
			RecordSets: []azuresim.RecordSet{
				{Name: "*", Type: "A", TTL: 60, Records: []string{"10.0.0.4"}, Metadata: tags},
				{Name: "4", Type: "PTR", TTL: 60, Records: []string{"api.azurerm.internal"}},
				{Name: "@", Type: "MX", TTL: 60, Records: []string{"10 mail.azurerm.internal"}},
				{Name: "@", Type: "SOA", TTL: 3600, Records: []string{"azureprivatedns.net ops.example.com 1 3600 300 2419200 20"}},
				{Name: "_https._tcp", Type: "SRV", TTL: 60, Records: []string{"1 5 443 api.azurerm.internal"}},
				{Name: "api", Type: "AAAA", TTL: 60, Records: []string{"fd00::4"}},
				{Name: "long", Type: "TXT", TTL: 60, Records: []string{strings.Repeat("0", 600)}},
				{Name: "www", Type: "CNAME", TTL: 60, Records: []string{"api.azurerm.internal"}},
			},
		}}
		etags := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Etag" }, cmp.Ignore())
		if diff := cmp.Diff(want, sim.Snapshot(), etags, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("once %s (-want +got):\n%s", stage, diff)
		}
	}
	run("updated", "plan", "-detailed-exitcode")
	run("updated", "destroy", "-auto-approve")
	if left := sim.Snapshot(); len(left) > 0 {
		t.Errorf("destroy left %v", left)
	}
}

// azureRM returns a function that runs the CLI on a copy of testdata/azurerm, after init.
func azureRM(t *testing.T, env *sandboxtest.Env) func(args ...string) {
	t.Helper()
	cli, dir := sandboxtest.CLI(t), t.TempDir()
	sandboxtest.Tool(t, toolbox.AzureRM.Tool) // skips where azurerm cannot be had
	config, err := sandbox.WriteCLIConfig(t.Context(), t.TempDir(), "", toolbox.AzureRM)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(dir, os.DirFS("testdata/azurerm")); err != nil {
		t.Fatal(err)
	}
	terraform := func(args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), cli, append(args, "-no-color", "-input=false")...)
		cmd.Dir = dir
		cmd.Env = slices.Concat(os.Environ(), env.Environ(), []string{"TF_CLI_CONFIG_FILE=" + config})
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", args[0], err, out)
		}
	}
	terraform("init")
	return terraform
}
