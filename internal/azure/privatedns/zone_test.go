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
	"terraform-provider-reconcile/internal/ledger"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

const capzTag = "sigs.k8s.io_cluster-api-provider-azure_cluster_prod"

func TestAZoneIsNotDeletedWhileItHoldsWhatIsAnothers(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	zone := apply(t, c.run().zones.Create, request(zoneSpec()))
	machine := address("vm1", nil)
	machine.AutoRegistered = true
	c.plant(corp, nil, address("portal", nil), address("theirs", markedFor("team-b.abc")), machine)
	link := apply(t, c.runAs("team-b").links.Create, request(linkSpec("theirs", "spoke")))
	own := apply(t, c.run().links.Create, request(linkSpec("hub", "hub")))

	_, err := c.run().zones.Destroy(ample(t), zone)
	mentions(t, err, "link theirs", "A record set portal, unmarked", `A record set theirs, owned by "team-b"`, "force_destroy")
	if text := fmt.Sprint(err); strings.Contains(text, "vm1") || strings.Contains(text, "SOA") || len(c.Writes()) > 0 {
		t.Errorf("got %v after %v, want no write and nothing of Azure's own listed", err, c.Writes())
	}

	zone.Spec.ForceDestroy = true
	_, err = c.run().zones.Destroy(ample(t), zone)
	if mentions(t, err, "link theirs", "does not cover"); len(c.Writes()) > 0 {
		t.Errorf("got %v, want no write while there is a link", c.Writes())
	}

	apply(t, c.runAs("team-b").links.Destroy, link)
	_, err = c.run().zones.Destroy(ample(t), zone)
	mentions(t, err, "link hub", "RECONCILE_RESUME")
	apply(t, c.run().links.Destroy, own)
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
	zone := apply(t, r.zones.Create, request(zoneSpec()))
	// Only a record set that is not the zone's owner's can stop the delete.
	r.records.Engine = c.runAs("team-b").records.Engine
	set := apply(t, r.records.Create, request(recordSpec("A", "api", "10.0.0.4")))
	var stale *proxy.Response
	c.Intercept(proxy.On(http.MethodGet, listPath, proxy.First(3, func(_ *proxy.Request, next proxy.Next) *proxy.Response {
		if stale == nil {
			stale = next()
			if _, err := r.records.Destroy(ample(t), set); err != nil {
				t.Error(err)
			}
		}
		return stale
	})))
	apply(t, r.zones.Destroy, zone)
	if left := c.sim.Snapshot(); len(left) > 0 {
		t.Errorf("got %+v, want the zone gone", left)
	}
}

// advice returns what a plan would say.
func advice[S engine.Spec, L any](t *testing.T, r engine.Reconciler[S, L], intent engine.Intent, in engine.Request[S]) []engine.Notice {
	t.Helper()
	_, notices, err := r.Preview(ample(t), intent, in)
	if err != nil {
		t.Fatal(err)
	}
	return notices
}

func TestAZonesDeleteTakesItsOwnersLeftoversAlongOnlyInAResume(t *testing.T) {
	c := newCloud(t, azuresim.Switches{OperationTime: 200 * time.Millisecond})
	r := c.run()
	zone, set := apply(t, r.zones.Create, request(zoneSpec())), apply(t, r.records.Create, request(recordSpec(privatedns.A, "planned", "10.0.0.4")))
	link := apply(t, r.links.Create, request(linkSpec("planned", "hub")))
	apply(t, r.links.Create, request(linkSpec("left1", "spoke1")))
	apply(t, r.links.Create, request(linkSpec("left2", "spoke2")))
	c.plant(corp, nil, address("left3", markedFor(owner+".abc")))

	_, err := c.run().zones.Destroy(ample(t), zone)
	if mentions(t, err, "left1", "left3", "RECONCILE_RESUME"); len(c.Writes()) > 0 {
		t.Errorf("got %v, want no write", c.Writes())
	}

	r, zone.Policy.Resume = c.run(), true
	r.zones.Engine.Ledger().Declare(r.records.Key(set.Record.ID), ledger.Delete)
	r.zones.Engine.Ledger().Declare(r.links.Key(link.Record.ID), ledger.Delete)
	got := advice(t, r.zones, engine.IntentDestroy, zone)
	if len(got) != 1 || got[0].Refusal || strings.Count(got[0].Detail, " left") != 3 || strings.Contains(got[0].Detail, "planned") {
		t.Errorf("got %v, want the three leftovers, and not what the plan deletes by itself", got)
	}
	r = c.run()
	r.zones.Engine.Ledger().Declare(r.records.Key(set.Record.ID), ledger.Detach)
	if got := advice(t, r.zones, engine.IntentDestroy, zone); len(got) != 2 || !got[1].Refusal || !strings.Contains(got[1].Detail, "set planned, unmarked") {
		t.Errorf("got %v, want a refusal for the record set that will be detached", got)
	}

	c.plant(corp, nil, address("left3", map[string]string{mark.OwnerKey: owner + ".abc", mark.PauseKey: "incident"}))
	_, err = c.run().zones.Destroy(ample(t), zone)
	if mentions(t, err, "left3", "paused"); len(c.Writes()) > 0 {
		t.Errorf("got %v, want no write while a record set is paused", c.Writes())
	}
	c.plant(corp, nil, address("left3", markedFor(owner+".abc")))
	if apply(t, c.run().zones.Destroy, zone); len(c.sim.Snapshot()) > 0 || len(c.Writes()) != 4 {
		t.Errorf("got %+v after %v, want nothing left after one delete for each link and one for the zone", c.sim.Snapshot(), c.Writes())
	}
}

func TestTheDestroyPlanIsRefusedForWhatOthersMadeUnlessForced(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	zone := apply(t, c.run().zones.Create, request(zoneSpec()))
	c.plant(corp, nil, address("portal", nil))
	for force, want := range map[bool]string{false: "links and record sets first", true: "go with it"} {
		zone.Spec.ForceDestroy = force
		got := advice(t, c.run().zones, engine.IntentDestroy, zone)
		if len(got) != 1 || got[0].Refusal == force || !strings.Contains(got[0].Detail, want) || !strings.Contains(got[0].Detail, "portal") {
			t.Errorf("force_destroy = %t: got %v, want %q and the portal's record set", force, got, want)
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
		return advice(t, c.run().records, engine.IntentCreate, adopting(recordSpec(privatedns.A, "apiserver", "10.0.0.4")))
	}
	if got := advice(); len(got) != 1 || !strings.Contains(got[0].Detail, `"capz:prod"`) {
		t.Errorf("got %v, want a warning of Cluster API Azure's unmarked records", got)
	}

	_, err := c.run().zones.Create(ample(t), adopting(zoneSpec()))
	if refusal, ok := engine.IsRefusal(err); !ok || refusal.Decision.Owner != "capz:prod" {
		t.Errorf("got %v, want the zone refused as capz:prod's", err)
	}
	zone := apply(t, c.run("capz:prod").zones.Create, adopting(zoneSpec()))
	if want := map[string]string{"Name": "kept", mark.OwnerKey: owner + "." + zone.Record.Claim}; !maps.Equal(c.zone().Tags, want) {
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
