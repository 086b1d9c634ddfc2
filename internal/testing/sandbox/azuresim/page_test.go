package azuresim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

// fullZone holds 25,000 record sets with its SOA.
func fullZone(c *client) string {
	zone := c.zone("corp.internal")
	sets := make([]azuresim.RecordSet, 24999)
	for i := range sets {
		sets[i] = azuresim.RecordSet{Name: fmt.Sprint("host", i), Type: "A", TTL: 60, Records: []string{"10.0.0.1"}}
	}
	if err := c.PlantRecordSets(zone, sets...); err != nil {
		c.t.Fatal(err)
	}
	return zone
}

func TestFullZoneListsEverySetOnceWhileItChanges(t *testing.T) {
	c := newClient(t, azuresim.Switches{})
	zone := fullZone(c)
	c.get(zone).has("properties.numberOfRecordSets", "25000")
	c.put(zone+"/A/more", address).is(400, "BadRequest")
	c.put(zone+"/A/host1", address).is(200, "")
	if n := len(c.get(zone + "/A").items()); n != 100 {
		t.Errorf("a default page has %d items, want 100", n)
	}

	seen, pages := map[string]bool{}, 0
	for next := zone + "/ALL?api-version=2024-06-01&$top=1000"; next != ""; pages++ {
		page := c.get(next)
		for _, item := range page.items() {
			seen[answer{body: item}.text("id")] = true
		}
		c.delete(answer{body: page.items()[1]}.text("id")).is(200, "")
		if next = page.text("nextLink"); next != "" && !strings.HasPrefix(next, host+"/") {
			t.Fatalf("nextLink %q is not absolute", next)
		}
	}
	if len(seen) != 25000 || pages != 25 {
		t.Errorf("saw %d record sets in %d pages, want 25000 in 25", len(seen), pages)
	}

	c.succeeds(c.delete(zone))
	c.succeeds(c.put(zone, global))
	c.get(zone).has("properties.numberOfRecordSets", "1")
}

func TestListsKeepToTheirScope(t *testing.T) {
	c := newClient(t, azuresim.Switches{})
	zone := c.zone("a.internal")
	c.PlantZone(azuresim.SubscriptionID, "other", "b.internal", nil)
	c.PlantZone(azuresim.SecondSubscriptionID, azuresim.ResourceGroup, "c.internal", nil)
	c.put(zone+"/A/api.eu", address)
	c.put(zone+"/A/lieu", address)
	c.Set(azuresim.Switches{ListLag: time.Second})
	c.put(zone+"/A/new", address)
	c.get(zone+"/A/new").is(200, "")

	lists := func(url, want string) {
		t.Helper()
		var names []string
		for _, item := range c.get(url).items() {
			names = append(names, answer{body: item}.text("name"))
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s lists %q, want %q", url, got, want)
		}
	}
	lists("/subscriptions/"+azuresim.SubscriptionID+"/providers/Microsoft.Network/privateDnsZones", "b.internal a.internal")
	lists(zoneID(""), "a.internal")
	lists(zone+"/ALL?api-version=2024-06-01&$recordsetnamesuffix=eu", "api.eu")
	lists(zone+"/A", "api.eu lieu")
	c.wait(time.Second)
	lists(zone+"/A", "api.eu lieu new")
}

func TestPlantedRecordSetsReadBack(t *testing.T) {
	c := newClient(t, azuresim.Switches{})
	zone := c.zone("corp.internal")
	sets := []azuresim.RecordSet{
		{Name: "@", Type: "SOA", TTL: 1, Records: []string{"azureprivatedns.net ops.example 1 2 3 4 5"}},
		{Name: "alias", Type: "CNAME", Records: []string{"vm.example."}, Metadata: map[string]string{"creator": "endpoint"}},
		{Name: "vm", Type: "A", TTL: 10, Records: []string{"10.0.0.2", "10.0.0.1"}, AutoRegistered: true},
		{Name: "vm", Type: "AAAA", Records: []string{"FD00:0::1"}},
		{Name: "vm", Type: "MX", Records: []string{"10 mail.example"}},
		{Name: "vm", Type: "PTR", Records: []string{"vm.example"}},
		{Name: "vm", Type: "SRV", Records: []string{"1 5 443 api.example"}},
		{Name: "vm", Type: "TXT", Records: []string{strings.Repeat("é", 300)}},
	}
	if err := c.PlantRecordSets(zone, sets...); err != nil {
		t.Fatal(err)
	}
	z, _ := c.Zone(zone)
	if diff := cmp.Diff(sets, z.RecordSets, cmpopts.IgnoreFields(azuresim.RecordSet{}, "Etag")); diff != "" {
		t.Error(diff)
	}
	c.get(zone+"/SRV/vm").has("properties.srvRecords", "[map[port:443 priority:1 target:api.example weight:5]]")
	c.get(zone+"/A/vm").has("properties.isAutoRegistered", "true")
	c.put(zone+"/A/vm", address).has("properties.isAutoRegistered", "false")

	err := c.PlantRecordSets(zone, azuresim.RecordSet{Name: "vm", Type: "CNAME"})
	if err == nil || !strings.Contains(err.Error(), "Conflict") {
		t.Errorf("planting a CNAME beside other types: got %v, want a conflict", err)
	}
}

func BenchmarkWriteInFullZone(b *testing.B) {
	c := newClient(b, azuresim.Switches{})
	record := fullZone(c) + "/A/host1"
	for b.Loop() {
		c.delete(record).is(200, "")
		c.put(record, address).is(201, "")
	}
}

func BenchmarkPageOfFullZone(b *testing.B) {
	c := newClient(b, azuresim.Switches{})
	zone := fullZone(c)
	for b.Loop() {
		c.get(zone+"/ALL").is(200, "")
	}
}
