package dns_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

// Azure gives the resource group back in lower case in the IDs of links and record sets.
const estateGroup = "Dns-RG"

var (
	estateID   = azuresim.ZoneID(azuresim.SubscriptionID, estateGroup, "corp.internal")
	estateSets = []azuresim.RecordSet{
		{Name: "@", Type: "A", TTL: 60, Records: []string{"10.0.0.5", "10.0.0.4"}, Metadata: map[string]string{"ticket": "42"}},
		{Name: "*.apps", Type: "AAAA", TTL: 60, Records: []string{"FD00:0::1", "fd00::2"}},
		{Name: "www", Type: "CNAME", TTL: 60, Records: []string{"web.example."}},
		{Name: "@", Type: "MX", TTL: 60, Records: []string{"10 mail.example.", "20 backup.example"}},
		{Name: "4", Type: "PTR", TTL: 60, Records: []string{}},
		{Name: "_sip._tcp", Type: "SRV", TTL: 60, Records: []string{"1 5 443 sip.example"}},
		{Name: "key", Type: "TXT", TTL: 60, Records: []string{strings.Repeat(`"é" \ `, 60)}},
	}
)

// plantEstate makes an unmarked zone with a changed SOA, a link and a record set of each type.
func plantEstate(t *testing.T, env *sandboxtest.Env) azuresim.Zone {
	t.Helper()
	sim, clients := env.Azure.Sim, env.Azure.Clients
	check(t, sim.PlantRecordSets(sim.PlantZone(azuresim.SubscriptionID, estateGroup, "corp.internal", map[string]string{"Env": "test"}), estateSets...))
	_, err := clients.NewRecordSetsClient().Update(t.Context(), estateGroup, "corp.internal", "SOA", "@",
		armprivatedns.RecordSet{Properties: &armprivatedns.RecordSetProperties{TTL: new(int64(77))}}, nil)
	check(t, err)
	_, err = clients.NewVirtualNetworkLinksClient().BeginCreateOrUpdate(t.Context(), estateGroup, "corp.internal", "hub", armprivatedns.VirtualNetworkLink{
		Location: new("global"), Properties: &armprivatedns.VirtualNetworkLinkProperties{
			VirtualNetwork: &armprivatedns.SubResource{ID: &hubNetwork}, RegistrationEnabled: new(true),
		},
	}, nil)
	check(t, err)
	zone, _ := sim.Zone(estateID)
	return zone
}

// wantAdopted checks that the estate is ours, differs in nothing but markers, and plans nothing more.
func wantAdopted(t *testing.T, env *sandboxtest.Env, w *acctest.Workspace, before azuresim.Zone) {
	t.Helper()
	after, _ := env.Azure.Sim.Zone(estateID)
	if marked := strings.Count(fmt.Sprint(after), mark.OwnerKey+":"+acctest.Owner+"."); marked != 2+len(estateSets) {
		t.Errorf("%d objects are marked in %+v", marked, after)
	}
	unmarked := cmpopts.AcyclicTransformer("unmarked", func(tags map[string]string) string {
		delete(tags, mark.OwnerKey)
		return fmt.Sprint(tags)
	})
	if diff := cmp.Diff(before, after, unmarked, cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Etag" }, cmp.Ignore())); diff != "" {
		t.Errorf("the estate changed (-before +after):\n%s", diff)
	}
	w.WantEmptyPlan()
}

func TestAllNineAzurermTypesMoveHereAndAreAdoptedUnchanged(t *testing.T) {
	env, w := simulated(t, toolbox.AzureRM)
	before := plantEstate(t, env)
	var config, resources []string
	move := func(source, target, label, id, block string) {
		config = append(config, block, fmt.Sprintf("moved {\nfrom = %s.%s\nto = %s.%[2]s\n}", source, label, target))
		resources = append(resources, fmt.Sprintf(`{"mode": "managed", "type": %q, "name": %q,
			"provider": "provider[\"registry.terraform.io/hashicorp/azurerm\"]",
			"instances": [{"schema_version": 0, "attributes": {"id": %q, "resource_group_name": %q, "tags": null, "timeouts": null}}]}`,
			source, label, id, estateGroup))
	}
	move("azurerm_private_dns_zone", zoneType, "corp", estateID, target{group: estateGroup, zone: "corp.internal"}.zoneBlock(`tags = { Env = "test" }`))
	move("azurerm_private_dns_zone_virtual_network_link", linkType, "hub", estateID+"/virtualNetworkLinks/Hub",
		strings.Replace(linkBlock(hubNetwork), "}", "registration_enabled = true\n}", 1))
	for _, set := range estateSets {
		label := strings.ToLower(set.Type)
		records, err := json.Marshal(set.Records)
		check(t, err)
		move("azurerm_private_dns_"+label+"_record", recordType, label, estateID+"/"+set.Type+"/"+set.Name,
			recordBlock(label, set.Name, set.Type, strings.ReplaceAll(string(records), `."`, `"`), "ttl = 60"))
	}
	w.Write("terraform.tfstate", `{"version": 4, "serial": 1, "lineage": "estate", "resources": [`+strings.Join(resources, ",")+`]}`)
	w.Init(config...)
	acctest.WantText(t, w.Apply(), "0 to add, 9 to change, 0 to destroy")
	wantAdopted(t, env, w, before)
}

func TestGeneratedConfigurationPlansNothingButAdoptions(t *testing.T) {
	env, w := simulated(t)
	before := plantEstate(t, env)
	theirs := map[string]string{mark.OwnerKey: "team-b.abc"}
	check(t, env.Azure.Sim.PlantRecordSets(env.Azure.Sim.PlantZone(azuresim.SubscriptionID, estateGroup, "theirs.internal", theirs),
		azuresim.RecordSet{Name: "api", Type: "A", Metadata: theirs}))
	w.Init(`provider "reconcile" {}`)
	if sandboxtest.IsOpenTofu() {
		// OpenTofu has no query, so it is given the IDs.
		imports := []string{fmt.Sprintf("import {\nto = %s.corp\nid = %q\n}\nimport {\nto = %s.hub\nid = %q\n}\n", zoneType, estateID, linkType, before.Links[0].ID)}
		for i, set := range estateSets {
			imports = append(imports, fmt.Sprintf("import {\nto = %s.set%d\nid = \"%s/%s/%s\"\n}\n", recordType, i, estateID, set.Type, set.Name))
		}
		w.Write("imports.tf", imports...)
		w.Must("plan", "-generate-config-out=generated.tf")
	} else {
		list := func(typeName, scope string) string {
			return fmt.Sprintf("list %q \"found\" {\nprovider = reconcile\nconfig {\nownership = \"unmarked\"\n%s\n}\n}", typeName, scope)
		}
		w.Write("find.tfquery.hcl", list(zoneType, ""), list(linkType, fmt.Sprintf("zone_id = %q", estateID)),
			list(recordType, fmt.Sprintf("resource_group_name = %q", estateGroup)))
		w.Must("query", "-generate-config-out=generated.tf")
	}
	if len(env.Writes()) > 0 {
		t.Errorf("finding the estate wrote %v", env.Writes())
	}
	acctest.WantText(t, w.Read("generated.tf"), "soa {", "= 77")
	output := w.Apply()
	acctest.WantText(t, output, "9 to import, 0 to add, 9 to change, 0 to destroy")
	if strings.Contains(output, "fixes these differences") {
		t.Errorf("the plan holds more than adoptions:\n%s", output)
	}
	wantAdopted(t, env, w, before)
}

func TestTheZoneFileExampleApplies(t *testing.T) {
	env, w := simulated(t)
	const example = "../../../examples/functions/parse_zone_file/"
	config, err := os.ReadFile(example + "function.tf")
	check(t, err)
	file, err := os.ReadFile(example + "corp.internal.zone")
	check(t, err)
	w.Env = append(w.Env, "TF_VAR_zone_id="+env.Azure.Sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, "corp.internal", nil))
	w.Init(string(config))

	w.Write("corp.internal.zone", "\ufeff"+strings.ReplaceAll(string(file), "\n", "\r\n"))
	w.Apply()
	zone, _ := env.Azure.Sim.Zone(corpID)
	got := map[string]string{}
	for _, set := range zone.RecordSets {
		if set.Type != "SOA" {
			got[set.Name+"/"+set.Type] = fmt.Sprint(set.TTL, set.Records)
		}
	}
	if diff := cmp.Diff(map[string]string{
		"@/MX": "3600 [10 mail.corp.internal]", "mail/A": "3600 [10.0.0.25]", "api/A": "300 [10.0.0.4 10.0.0.5]", "www/CNAME": "3600 [api.corp.internal]",
	}, got); diff != "" {
		t.Errorf("record sets (-want +got):\n%s", diff)
	}

	w.Write("corp.internal.zone", "api A 10.0.0.4", "$INCLUDE main.tf")
	acctest.WantText(t, w.Fails("plan"), "line 2: $INCLUDE is never followed")
}
