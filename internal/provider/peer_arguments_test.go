package provider_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/provider"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

type schemaBlock struct {
	Attributes map[string]json.RawMessage
	Blocks     map[string]struct{ Block schemaBlock } `json:"block_types"`
}

func (b schemaBlock) names() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(b.Attributes)), maps.Keys(b.Blocks))
}

// An argument that a block lacks is refused by Terraform, with its name. The lists hold each such argument of the
// peers, so that one which chooses a place or an identity is not left out unnoticed.
func TestABlockTakesItsPeersArgumentsButForThoseListed(t *testing.T) {
	t.Parallel()
	peers := map[string]struct {
		toolbox.Peer
		// spelledOtherwise have an argument of another name, and the rest have no use here.
		spelledOtherwise, useless string
	}{
		"azure": {Peer: toolbox.AzureRM, useless: "disable_correlation_request_id disable_terraform_partner_id enhanced_validation features " +
			"partner_id resource_provider_registrations resource_providers_to_register skip_provider_registration storage_use_azuread"},
		"openstack": {
			Peer: toolbox.OpenStackProvider, spelledOtherwise: "default_domain domain_id domain_name endpoint_overrides tenant_id tenant_name",
			useless: "allow_reauth delayed_auth disable_no_cache_header enable_logging max_retries swauth system_scope",
		},
		"kubernetes": {Peer: toolbox.KubernetesProvider, useless: "experiments ignore_annotations ignore_labels password username"},
	}
	w := acctest.NewWorkspace(t, sandboxtest.New(t), toolbox.Peers()...)
	var required strings.Builder
	for name, peer := range peers {
		fmt.Fprintf(&required, "%s = { source = %q }\n", name, peer.Source)
	}
	w.Write("main.tf", fmt.Sprintf("terraform {\nrequired_providers {\nreconcile = { source = %q }\n%s}\n}", provider.Address, &required))
	w.Must("init")
	var printed struct {
		Schemas map[string]struct{ Provider struct{ Block schemaBlock } } `json:"provider_schemas"`
	}
	if err := json.Unmarshal([]byte(w.Must("providers", "schema", "-json")), &printed); err != nil {
		t.Fatal(err)
	}

	for name, peer := range peers {
		ours := printed.Schemas[provider.Address].Provider.Block.Blocks[name].Block.names()
		var lacking []string
		for source, schema := range printed.Schemas {
			if strings.HasSuffix(source, "/"+peer.Source) {
				lacking = slices.DeleteFunc(schema.Provider.Block.names(), func(argument string) bool { return slices.Contains(ours, argument) })
			}
		}
		listed := strings.Fields(peer.spelledOtherwise + " " + peer.useless)
		slices.Sort(lacking)
		if slices.Sort(listed); !slices.Equal(lacking, listed) {
			t.Errorf("the %s block lacks %v, and the list has %v", name, lacking, listed)
		}
	}
}
