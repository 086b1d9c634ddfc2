package dns_test

import (
	"fmt"
	"slices"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// plantCorp makes the zone as someone else would.
func plantCorp(t *testing.T, env *sandboxtest.Env, sets ...azuresim.RecordSet) {
	t.Helper()
	check(t, env.Azure.Sim.PlantRecordSets(env.Azure.Sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, "corp.internal", nil), sets...))
}

// corpSets returns the zone's record sets by "<name>/<type>".
func corpSets(env *sandboxtest.Env) map[string]azuresim.RecordSet {
	zone, _ := env.Azure.Sim.Zone(corpID)
	sets := map[string]azuresim.RecordSet{}
	for _, set := range zone.RecordSets {
		sets[set.Name+"/"+set.Type] = set
	}
	return sets
}

func TestThePlanRefusesACNAMEWhoseNameSomeonesTXTHas(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure)
	plantCorp(t, env, azuresim.RecordSet{Name: "api", Type: "TXT", Records: []string{"verification"}})
	set := acctest.NewDirect(t, acctest.SettingsFor(env, acctest.Owner), recordType)
	address, alias := fmt.Sprintf("zone_id = %q\nname = \"api\"", corpID), "type = \"CNAME\"\nrecords = [\"web.example\"]"
	set.Apply(address, `type = "A"`, `records = ["10.0.0.4"]`).Did(t, acctest.Create)
	acctest.WantText(t, set.Apply(address, alias).Errors, "api.corp.internal (TXT)", "Have it deleted")
	if _, kept := corpSets(env)["api/A"]; !kept {
		t.Fatal("the A was deleted")
	}

	_, err := env.Azure.Clients.NewRecordSetsClient().Delete(t.Context(), azuresim.ResourceGroup, "corp.internal", "TXT", "api", nil)
	check(t, err)
	if set.Apply(address, alias).Did(t, acctest.Replace); corpSets(env)["api/CNAME"].Name == "" {
		t.Errorf("got %v, want the CNAME", corpSets(env))
	}
}

func TestAnImportWithAnUnknownZoneAndRespeltRecordsApplies(t *testing.T) {
	env, w := simulated(t)
	stored := []string{"fd00::1", "fd00::2"}
	plantCorp(t, env, azuresim.RecordSet{Name: "api", Type: "AAAA", TTL: 3600, Records: stored})
	w.Init(fmt.Sprintf(`
		resource "terraform_data" "zone" { input = %[1]q }
		import {
		  to = %[2]s.api
		  id = "%[1]s/AAAA/api"
		}
		resource %[2]q "api" {
		  zone_id = terraform_data.zone.output
		  name    = "api"
		  type    = "AAAA"
		  records = ["FD00:0::1", "fd00::0002"]
		}`, corpID, recordType))
	acctest.WantText(t, w.Apply(), "1 imported")
	if set := corpSets(env)["api/AAAA"]; !slices.Equal(set.Records, stored) || set.Metadata["reconcile_owner"] == "" {
		t.Errorf("got %+v, want it adopted as it was", set)
	}
	w.WantEmptyPlan()
}

func TestANameThatRepeatsItsZoneCanBeImportedButIsNotCreated(t *testing.T) {
	env, w := simulated(t)
	plantCorp(t, env, marked("api.corp.internal", ""))
	slip := acctest.NewDirect(t, acctest.SettingsFor(env, acctest.Owner), recordType).
		Plan(fmt.Sprintf("zone_id = %q", corpID), `name = "www.corp.internal"`, `type = "A"`, `records = []`)
	acctest.WantText(t, slip.Errors, `write "www"`)

	w.Init(`provider "reconcile" {}`, fmt.Sprintf("import {\nto = %s.api\nid = \"%s/A/api.corp.internal\"\n}", recordType, corpID))
	w.Must("plan", "-generate-config-out=generated.tf")
	acctest.WantText(t, w.Apply(), "1 to import, 0 to add, 1 to change, 0 to destroy")
	w.WantEmptyPlan()
}
