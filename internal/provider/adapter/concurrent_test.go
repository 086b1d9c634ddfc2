package adapter_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { acctest.Main(m) }

// The provider runs in this process, so the race detector sees Terraform's parallel calls to one session.
func TestOneSessionServesManyResourcesAtOnce(t *testing.T) {
	const count, recordType, zoneType = 12, "reconcile_private_dns_record_set", "reconcile_private_dns_zone"
	env := sandboxtest.New(t, sandboxtest.Azure)
	config := func(name, address string, more ...string) string {
		return acctest.SettingsFor(env, acctest.Owner).Block() +
			acctest.ResourceBlock(zoneType, "corp", fmt.Sprintf("resource_group_name = %q\nname = \"corp.internal\"", azuresim.ResourceGroup)) +
			acctest.ResourceBlock(recordType, name, append(more, fmt.Sprintf(
				"count = %d\nzone_id = %s.corp.id\nname = \"h${count.index}\"\ntype = \"A\"\nrecords = [%q]", count, zoneType, address))...)
	}
	allHave := func(address string) resource.TestCheckFunc {
		return func(state *terraform.State) error {
			zone, _ := env.Azure.Sim.Zone(state.RootModule().Resources[zoneType+".corp"].Primary.ID)
			right := slices.DeleteFunc(zone.RecordSets, func(set azuresim.RecordSet) bool { return !slices.Equal(set.Records, []string{address}) })
			if len(right) != count {
				return fmt.Errorf("%d record sets have %s, want %d", len(right), address, count)
			}
			return nil
		}
	}
	acctest.Run(t, resource.TestCase{Steps: []resource.TestStep{
		{Config: config("old", "10.0.0.4"), Check: allHave("10.0.0.4")},
		{Config: config("new", "10.0.0.5"), ExpectError: acctest.Says("add a moved block")},
		{Config: config("old", "10.0.0.5"), Check: allHave("10.0.0.5")},
		{Config: config("old", "10.0.0.6"), Taint: []string{zoneType + ".corp"}, Check: allHave("10.0.0.6")},
	}})
}
