package privatedns_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

const capzTag = "sigs.k8s.io_cluster-api-provider-azure_cluster_prod"

func TestAZoneIsNotDeletedWhileItHoldsAnything(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	zone := apply(t, c.run().zones.Create, request(zoneSpec()))
	machine := address("vm1", nil)
	machine.AutoRegistered = true
	c.plant(corp, nil, address("portal", nil), address("theirs", markedFor("team-b.abc")), machine)
	link := apply(t, c.run().links.Create, request(linkSpec("hub", "hub")))

	_, err := c.run().zones.Destroy(ample(t), zone)
	mentions(t, err, "link hub", "A record set portal, unmarked", `A record set theirs, owned by "team-b"`, "force_destroy")
	if text := fmt.Sprint(err); strings.Contains(text, "vm1") || strings.Contains(text, "SOA") || len(c.Writes()) > 0 {
		t.Errorf("got %v after %v, want no write and nothing of Azure's own listed", err, c.Writes())
	}

	zone.Spec.ForceDestroy = true
	_, err = c.run().zones.Destroy(ample(t), zone)
	if mentions(t, err, "link hub", "does not cover"); len(c.Writes()) > 0 {
		t.Errorf("got %v, want no write while there is a link", c.Writes())
	}

	apply(t, c.run().links.Destroy, link)
	apply(t, c.run().zones.Destroy, zone)
	if left := c.sim.Snapshot(); len(left) > 0 {
		t.Errorf("force_destroy left %+v", left)
	}
}

func TestAutoRegisteredRecordsGoWithTheirZone(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	zone := apply(t, c.run().zones.Create, request(zoneSpec()))
	machine := address("vm1", nil)
	machine.AutoRegistered = true
	c.plant(corp, nil, machine)
	apply(t, c.run().zones.Destroy, zone)
	if left := c.sim.Snapshot(); len(left) > 0 {
		t.Errorf("got %+v, want nothing", left)
	}
}

func TestARecordSetThatIsNotListedYetStillSavesItsZone(t *testing.T) {
	c := newCloud(t, azuresim.Switches{ListLag: time.Hour})
	zone := apply(t, c.run().zones.Create, request(zoneSpec()))
	apply(t, c.run().records.Create, request(recordSpec(privatedns.A, "new", "10.0.0.4")))
	_, err := c.run().zones.Destroy(within(t, 2*time.Second), zone)
	if mentions(t, err, "may not be empty"); len(c.Writes()) > 0 {
		t.Errorf("got %v, want no write", c.Writes())
	}
}

func TestAZonesDeleteWaitsForAListThatStillShowsADeletedRecordSet(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	r := c.run()
	zone, set := apply(t, r.zones.Create, request(zoneSpec())), apply(t, r.records.Create, request(recordSpec("A", "api", "10.0.0.4")))
	// The first list is the one from before the record set's delete, and Azure repeats it for longer than a conflict is waited out.
	var stale *proxy.Response
	var until time.Time
	c.Intercept(proxy.On(http.MethodGet, listPath, func(_ *proxy.Request, next proxy.Next) *proxy.Response {
		if stale == nil {
			stale, until = next(), time.Now().Add(7*time.Second)
			if _, err := r.records.Destroy(ample(t), set); err != nil {
				t.Error(err)
			}
		}
		if time.Now().After(until) {
			return next()
		}
		return stale
	}))
	later := c.run()
	apply(t, later.zones.Destroy, zone)
	if left := c.sim.Snapshot(); len(left) > 0 {
		t.Errorf("got %+v, want the zone gone", left)
	}
}

func TestTheDestroyPlanWarnsOnlyOfWhatOthersMade(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	zone := apply(t, c.run().zones.Create, request(zoneSpec()))
	apply(t, c.run().records.Create, request(recordSpec(privatedns.A, "ours", "10.0.0.4")))
	warnings := func() string {
		_, notices, err := c.run().zones.Preview(ample(t), engine.IntentDestroy, zone)
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(notices)
	}
	if got := warnings(); got != "[]" {
		t.Errorf("got %s for a zone with only our records", got)
	}
	c.plant(corp, nil, address("portal", nil))
	for force, want := range map[bool]string{false: "will be refused", true: "go with it"} {
		zone.Spec.ForceDestroy = force
		if got := warnings(); !strings.Contains(got, want) || !strings.Contains(got, "portal") || strings.Contains(got, "set ours") {
			t.Errorf("force_destroy = %t: got %s, want %q and only the portal's record set", force, got, want)
		}
	}
}

func TestOurLinksAndRecordsLeaveAnothersZoneAlone(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	central := privatedns.ZoneID{Subscription: azuresim.SecondSubscriptionID, Group: "Central", Name: "privatelink.vault.internal"}
	c.plant(central, markedFor("central.abc"), address("theirs", markedFor("central.def")))
	before := c.sim.Snapshot()
	linkWanted, setWanted := linkSpec("Spoke", "spoke"), recordSpec(privatedns.A, "API", "10.0.0.4")
	linkWanted.Zone, linkWanted.Policy, setWanted.Zone = central, privatedns.PolicyRedirect, central

	r := c.run()
	link, set := apply(t, r.links.Create, request(linkWanted)), apply(t, r.records.Create, request(setWanted))
	if zone := c.sim.Snapshot()[0]; len(zone.RecordSets) != 3 || len(zone.Links) != 1 || zone.Links[0].ResolutionPolicy != privatedns.PolicyRedirect {
		t.Fatalf("got %+v, want our link and record set in it", zone)
	}
	link.Spec.Policy, link.Spec.Registration = privatedns.PolicyDefault, true
	link = apply(t, r.links.Update, link)
	if got := c.sim.Snapshot()[0].Links[0]; got.ResolutionPolicy != privatedns.PolicyDefault || !got.RegistrationEnabled {
		t.Errorf("got %+v after the update", got)
	}
	apply(t, r.links.Destroy, link)
	apply(t, r.records.Destroy, set)
	if diff := cmp.Diff(before, c.sim.Snapshot()); diff != "" {
		t.Errorf("the zone changed (-before +after):\n%s", diff)
	}
}

func TestOtherToolsMarksCountAsOwners(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	machine := address("vm1", nil)
	machine.AutoRegistered = true
	c.plant(corp, map[string]string{capzTag: "owned", "Name": "kept"}, machine, address("apiserver", nil),
		address("vault", map[string]string{"creator": "created by private endpoint vault-pe with resource guid 1234"}),
		address("notes", map[string]string{"creator": "the network team"}))

	for name, want := range map[string]string{"vm1": "auto-registration", "vault": "private-endpoint:vault-pe"} {
		_, err := c.run().records.Create(ample(t), adopting(recordSpec(privatedns.A, name, "10.0.0.9")))
		if refusal, ok := engine.IsRefusal(err); !ok || refusal.Decision.Owner != want || c.set("A", name).Records[0] != "10.0.0.4" {
			t.Errorf("%s: got %v, want it refused as owned by %s", name, err, want)
		}
	}
	apply(t, c.run().records.Create, adopting(recordSpec(privatedns.A, "notes", "10.0.0.4")))
	advice := func() []engine.Notice {
		_, notices, err := c.run().records.Preview(ample(t), engine.IntentCreate, adopting(recordSpec(privatedns.A, "apiserver", "10.0.0.4")))
		if err != nil {
			t.Fatal(err)
		}
		return notices
	}
	if got := advice(); len(got) != 1 || !strings.Contains(got[0].Detail, `"capz:prod"`) {
		t.Errorf("got %v, want a warning of Cluster API Azure's unmarked records", got)
	}

	_, err := c.run().zones.Create(ample(t), adopting(zoneSpec()))
	if refusal, ok := engine.IsRefusal(err); !ok || refusal.Decision.Owner != "capz:prod" {
		t.Errorf("got %v, want the zone refused as capz:prod's", err)
	}
	zone := apply(t, c.run("capz:prod").zones.Create, adopting(zoneSpec()))
	if want := map[string]string{"Name": "kept", engine.MarkerKey: owner + "." + zone.Record.Claim}; !maps.Equal(c.zone().Tags, want) {
		t.Errorf("got %v, want %v", c.zone().Tags, want)
	}
	if got := advice(); len(got) > 0 {
		t.Errorf("got %v in a zone that is no longer Cluster API Azure's", got)
	}
}

func TestAChangeToTheSOAWritesOnlyTheSOAAndOnlyWhatIsDeclared(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	spec := zoneSpec()
	spec.SOA = &privatedns.SOASettings{Email: new("hostmaster.corp.internal"), RetryTime: new(int64(7))}
	zone := apply(t, c.run().zones.Create, request(spec))
	zone.Spec.SOA = &privatedns.SOASettings{Email: new("HostMaster.corp.internal."), MinimumTTL: new(int64(0))}
	apply(t, c.run().zones.Update, zone)
	if writes := c.Writes(); len(writes) != 1 || c.count(http.MethodPut, "/SOA/@") != 1 {
		t.Errorf("got %v, want one write, of the SOA", writes)
	}
	got, err := c.Azure.Clients.NewRecordSetsClient().Get(ample(t), corp.Group, corp.Name, "SOA", "@", nil)
	if err != nil {
		t.Fatal(err)
	}
	if soa := got.Properties.SoaRecord; *soa.MinimumTTL != 0 || *soa.RetryTime != 7 || *soa.RefreshTime != 3600 {
		t.Errorf("got minimum %d, retry %d and refresh %d, want 0, 7 and 3600", *soa.MinimumTTL, *soa.RetryTime, *soa.RefreshTime)
	}
}

func TestAZoneWithNoRoomForTheMarkerIsNotWritten(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	full := map[string]string{}
	for i := range 15 {
		full[fmt.Sprint("tag", i)] = "theirs"
	}
	c.plant(corp, full)
	_, err := c.run().zones.Create(ample(t), adopting(zoneSpec()))
	if mentions(t, err, "16 tags", "remove some"); len(c.Writes()) > 0 {
		t.Errorf("got %v, want no write", c.Writes())
	}
}

func TestAMissingParentIsNamed(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	r, astray := c.run(), zoneSpec()
	astray.Group = "nowhere"
	_, err := r.zones.Create(ample(t), request(astray))
	mentions(t, err, "resource group nowhere does not exist")
	_, err = r.links.Create(ample(t), request(linkSpec("hub", "hub")))
	mentions(t, err, "zone corp.internal in resource group sandbox does not exist")
	_, err = r.records.Create(ample(t), request(recordSpec(privatedns.A, "api")))
	mentions(t, err, "zone corp.internal in resource group sandbox does not exist")
}
