package provider_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

type inventoryEntry struct{ Type, ID, Name, Claim string }

// inventoryValue is the data source in state.
type inventoryValue struct {
	Objects, Orphans    []inventoryEntry
	Backends, Forbidden []string
}

// inventoryBlock is the data source, and an output of the same name that holds all of it.
func inventoryBlock(name string, lines ...string) string {
	return fmt.Sprintf("data \"reconcile_inventory\" %q {\n%s\n}\noutput %[1]q {\nvalue = data.reconcile_inventory.%[1]s\n}\n", name, strings.Join(lines, "\n"))
}

func inventoryIn(t *testing.T, w *acctest.Workspace, name string) inventoryValue {
	t.Helper()
	var state struct {
		Outputs map[string]struct{ Value inventoryValue }
	}
	if err := json.Unmarshal([]byte(w.Read("terraform.tfstate")), &state); err != nil {
		t.Fatal(err)
	}
	return state.Outputs[name].Value
}

func idsOf(entries []inventoryEntry) []string {
	ids := []string{}
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	return ids
}

func wantLines(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestTheInventoryFindsEveryTypeAndOnlyItsOwners(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure, sandboxtest.OpenStack, sandboxtest.Kubernetes)
	// Tests share the cluster, so the owners are this test's own. One's name starts with the other's.
	owner := sandboxtest.UniqueName("owner")
	var config, known []string
	var held, lost, others []inventoryEntry
	var stages []*stage
	for i, subject := range subjects {
		s := subject.stageIn(t, env)
		stages, config, known = append(stages, s), append(config, s.resource(first)), append(known, s.address+".id")
		orphan, claim := subject.stageIn(t, env), fmt.Sprint("lost", i)
		orphan.Plant(first, owner+"."+claim)
		lost = append(lost, inventoryEntry{Type: s.typeName, ID: orphan.ImportID(), Claim: claim})
		others = append(others, inventoryEntry{Type: s.typeName, ID: orphan.PlantBystander(owner + "-b." + claim).ImportID(), Claim: claim})
		orphan.PlantBystander("")
	}
	w := acctest.NewWorkspace(t, env)
	w.Env = append(w.Env, "RECONCILE_OWNER="+owner)
	w.Init(append(config, inventoryBlock("mine", "known_ids = ["+strings.Join(known, ", ")+"]"),
		inventoryBlock("theirs", fmt.Sprintf("owner = %q", owner+"-b")))...)
	w.Apply()
	for _, s := range stages {
		held = append(held, inventoryEntry{Type: s.typeName, ID: s.ImportID(), Claim: claimOf(s.Inspect().Marker)})
	}

	// A resource that writes many objects has an entry for each, so entries are compared by their claims.
	compare := func(what string, got, want []inventoryEntry) {
		t.Helper()
		for i, entry := range got {
			if got[i].Name = ""; entry.Name == "" || !slices.ContainsFunc(want, func(w inventoryEntry) bool { return w.Claim == entry.Claim }) {
				t.Errorf("%s has %+v", what, entry)
			}
		}
		for _, entry := range want {
			if !slices.Contains(got, entry) {
				t.Errorf("%s lacks %+v, and has %+v", what, entry, got)
			}
		}
	}
	mine := inventoryIn(t, w, "mine")
	compare("objects", mine.Objects, slices.Concat(held, lost))
	compare("orphans", mine.Orphans, lost)
	compare("the other owner's objects", inventoryIn(t, w, "theirs").Objects, others)
	wantLines(t, "backends", mine.Backends, "azure", "openstack", "kubernetes")
	wantLines(t, "forbidden", mine.Forbidden)

	env.ResetRequests()
	w.WantEmptyPlan()
	if writes := env.Writes(); len(writes) > 0 {
		t.Errorf("the inventory wrote: %v", writes)
	}
}

func plantMarkedSet(t *testing.T, env *sandboxtest.Env, zoneID, name string) string {
	t.Helper()
	if err := env.Azure.Sim.PlantRecordSets(zoneID, azuresim.RecordSet{
		Name: name, Type: "A", TTL: 300, Records: []string{"10.0.0.9"}, Metadata: map[string]string{mark.OwnerKey: acctest.Owner + ".k3v7q2m4xa"},
	}); err != nil {
		t.Fatal(err)
	}
	return zoneID + "/A/" + name
}

func TestTheInventorysPageFindsAnOrphanAndRemovesIt(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure)
	w := acctest.NewWorkspace(t, env)
	w.CopyExamples("data-sources/reconcile_inventory/*")
	w.Write("data-source.tf", strings.Replace(w.Read("data-source.tf"), `"network"`, `"`+azuresim.ResourceGroup+`"`, 1))
	w.Init()
	w.Apply()
	zoneID := azuresim.ZoneID(azuresim.SubscriptionID, azuresim.ResourceGroup, "corp.internal")
	orphan := plantMarkedSet(t, env, zoneID, "old")
	acctest.WantText(t, w.Must("plan"), "Check block assertion failed", "reconcile_private_dns_record_set "+orphan)

	w.CopyExamples("guides/orphans/remove.tf")
	acctest.WantText(t, w.Apply(), "1 imported")
	w.Write("remove.tf")
	acctest.WantText(t, w.Apply(), "0 added, 0 changed, 1 destroyed")
	if output := w.Must("plan"); strings.Contains(output, "Warning") {
		t.Errorf("there is still a warning:\n%s", output)
	}
	if zone, _ := env.Azure.Sim.Zone(zoneID); len(zone.RecordSets) != 3 {
		t.Errorf("want the SOA and the two hosts, got %+v", zone.RecordSets)
	}
}

func TestTheInventorySaysWhatItMayNotListAndGoesOn(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure, sandboxtest.OpenStack, sandboxtest.Kubernetes)
	const hub = "11111111-2222-3333-4444-555555555555"
	sim := env.Azure.Sim
	closed := sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, "closed.internal", nil)
	plantMarkedSet(t, env, closed, "hidden")
	sim.Forbid(closed)
	near := plantMarkedSet(t, env, sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, "open.internal", nil), "api")
	far := plantMarkedSet(t, env, sim.PlantZone(hub, "dns", "hub.internal", nil), "api")
	env.Intercept(proxy.On(http.MethodGet, "security-groups", proxy.Status(http.StatusForbidden)))

	namespace := env.Kubernetes.NewNamespace(t)
	resolver := acctest.NameResolverIn(t, env, namespace)
	resolver.Plant(first, acctest.Owner)
	user := env.Kubernetes.NewUser(t, apiserver.Rule{
		Namespace: namespace, APIGroups: []string{"network.openshift.io"}, Resources: []string{"dnsnameresolvers"}, Verbs: []string{"list"},
	})

	w := acctest.NewWorkspace(t, env)
	w.Env = append(w.Env, user.Environ()...)
	w.Init(inventoryBlock("all"))
	acctest.WantText(t, w.Apply(), "The inventory is incomplete", "reconcile_dns_name_resolver in the cluster", "narrow the search")
	got := inventoryIn(t, w, "all")
	wantLines(t, "objects", idsOf(got.Objects), near)
	for _, want := range []string{
		"reconcile_private_dns_record_set in zone closed.internal in resource group " + azuresim.ResourceGroup,
		"reconcile_security_group in the OpenStack project", "reconcile_dr_policy in the cluster",
		"reconcile_aso_resource of kind PrivateDnsZone.network.azure.com in the cluster",
	} {
		if !slices.Contains(got.Forbidden, want) {
			t.Errorf("forbidden lacks %q, and has %q", want, got.Forbidden)
		}
	}

	w.Write("main.tf", inventoryBlock("narrowed", `types = ["reconcile_dns_name_resolver", "reconcile_private_dns_record_set"]`,
		fmt.Sprintf("kubernetes_namespaces = [%q]\nazure_subscription_ids = [%q]", namespace, hub)))
	if output := w.Apply(); strings.Contains(output, "Warning") {
		t.Errorf("the narrowed search still warns:\n%s", output)
	}
	if diff := cmp.Diff([]inventoryEntry{
		{Type: "reconcile_dns_name_resolver", ID: resolver.ImportID(), Name: resolver.Name + " in namespace " + namespace},
		{Type: "reconcile_private_dns_record_set", ID: far, Name: "api.hub.internal (A)", Claim: "k3v7q2m4xa"},
	}, inventoryIn(t, w, "narrowed").Objects); diff != "" {
		t.Error(diff)
	}
}

func TestTheInventoryReadsOnlyWhatIsConfiguredAndNeverPassesOffAFailureAsEmpty(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure)
	w := acctest.NewWorkspace(t, sandboxtest.New(t))
	w.Env = append(w.Env, "KUBECONFIG="+os.DevNull)
	w.Init(inventoryBlock("all"))
	acctest.WantText(t, w.Fails("plan"), "there is no backend to search", "Add an azure, openstack or kubernetes block")

	settings := acctest.SettingsFor(env, acctest.Owner).Block()
	w.Write("main.tf", settings, inventoryBlock("all"))
	w.Apply()
	wantLines(t, "backends", inventoryIn(t, w, "all").Backends, "azure")

	env.Azure.Sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, "corp.internal", nil)
	env.Intercept(proxy.On(http.MethodGet, "/virtualNetworkLinks", proxy.Status(http.StatusBadRequest)))
	w.Write("main.tf", settings, inventoryBlock("all"), inventoryBlock("absent", `backends = ["openstack"]`))
	output := w.Fails("plan")
	acctest.WantText(t, output, "listing reconcile_private_dns_vnet_link in zone corp.internal", "injected fault", "To leave azure out")
	acctest.WantText(t, output, "OS_AUTH_URL")
}

func TestAClusterWithoutTheCRDsHasAnEmptyInventory(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.BareKubernetes)
	w := acctest.NewWorkspace(t, env)
	w.Init(inventoryBlock("all"))
	w.Apply()
	got := inventoryIn(t, w, "all")
	wantLines(t, "backends", got.Backends, "kubernetes")
	wantLines(t, "objects and forbidden", append(idsOf(got.Objects), got.Forbidden...))
	asked := map[string]bool{}
	for _, request := range env.Requests() {
		if asked[request.Path] {
			t.Errorf("it waited for %s to be served", request.Path)
		}
		asked[request.Path] = true
	}
}
