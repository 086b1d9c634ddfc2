package privatedns_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

const (
	owner = "platform"
	// listPath ends the path of a list of record sets, as the SDK spells it.
	listPath = "/ALL"
)

var corp = privatedns.ZoneID{Subscription: azuresim.SubscriptionID, Group: azuresim.ResourceGroup, Name: "corp.internal"}

// cloud is a simulator of the test's own.
type cloud struct {
	*sandboxtest.Env
	t   *testing.T
	sim *azuresim.Server
}

func newCloud(t *testing.T, switches azuresim.Switches) cloud {
	t.Helper()
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.AzureWith(azuresim.Options{Switches: switches}))
	return cloud{Env: env, t: t, sim: env.Azure.Sim}
}

// plant makes a zone as someone else would.
func (c cloud) plant(zone privatedns.ZoneID, tags map[string]string, sets ...azuresim.RecordSet) {
	c.t.Helper()
	if err := c.sim.PlantRecordSets(c.sim.PlantZone(zone.Subscription, zone.Group, zone.Name, tags), sets...); err != nil {
		c.t.Fatal(err)
	}
}

func (c cloud) zone() azuresim.Zone {
	zone, _ := c.sim.Zone(corp.ImportID())
	return zone
}

// set returns a record set of corp, or the zero value.
func (c cloud) set(kind, name string) azuresim.RecordSet {
	sets := c.zone().RecordSets
	if at := slices.IndexFunc(sets, func(s azuresim.RecordSet) bool { return s.Type == kind && s.Name == name }); at >= 0 {
		return sets[at]
	}
	return azuresim.RecordSet{}
}

// count counts the requests of a method whose path ends as given.
func (c cloud) count(method, suffix string) int {
	return len(slices.DeleteFunc(c.Requests(), func(e proxy.Entry) bool { return e.Method != method || !strings.HasSuffix(e.Path, suffix) }))
}

func (c cloud) lists() int { return c.count(http.MethodGet, listPath) }

// run is one run of the provider, which shares nothing with the one before.
type run struct {
	service *privatedns.Service
	zones   engine.Reconciler[privatedns.ZoneSpec, privatedns.Zone]
	links   engine.Reconciler[privatedns.LinkSpec, privatedns.Link]
	records engine.Reconciler[privatedns.RecordSetSpec, privatedns.RecordSet]
}

func (c cloud) run(previousOwners ...string) run { return c.runAs(owner, previousOwners...) }

func (c cloud) runAs(owner string, previousOwners ...string) run {
	c.ResetRequests()
	access := c.Azure
	r := run{service: privatedns.NewService(azure.NewConnection(azure.Settings{
		MetadataHost: access.MetadataHost, CAFile: access.CAFile, TenantID: access.TenantID, ClientID: access.ClientID, ClientSecret: access.ClientSecret,
	}))}
	e := engine.New(engine.Owners{Current: owner, Previous: previousOwners}, nil)
	r.zones.Engine, r.links.Engine, r.records.Engine = e, e, e
	r.zones.Type, r.links.Type, r.records.Type = r.service.Zones(), r.service.Links(), r.service.RecordSets()
	return r
}

func within(t *testing.T, limit time.Duration) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	return ctx
}

// ample is a deadline that only a hang meets.
func ample(t *testing.T) context.Context {
	t.Helper()
	return within(t, time.Minute)
}

func request[S engine.Spec](spec S) engine.Request[S] {
	return engine.Request[S]{Spec: spec, Policy: engine.Policy{IfExists: engine.IfExistsFail, OnDestroy: engine.OnDestroyDelete}}
}

func adopting[S engine.Spec](spec S) engine.Request[S] {
	adoption := request(spec)
	adoption.Policy.IfExists = engine.IfExistsAdopt
	return adoption
}

// apply runs an operation that must succeed, and returns the resource as state would then have it.
func apply[S engine.Spec, L any](t *testing.T, operation func(context.Context, engine.Request[S]) (engine.Result[L], error), in engine.Request[S]) engine.Request[S] {
	t.Helper()
	result, err := operation(ample(t), in)
	if err != nil {
		t.Fatalf("%s: %v", in.Spec, err)
	}
	in.Record = result.Record
	return in
}

func mentions(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func zoneSpec() privatedns.ZoneSpec { return privatedns.ZoneSpec{ZoneID: corp} }

func linkSpec(name, network string) privatedns.LinkSpec {
	return privatedns.LinkSpec{
		LinkID:       privatedns.LinkID{Zone: corp, Name: name},
		LinkSettings: privatedns.LinkSettings{VirtualNetworkID: azuresim.VirtualNetworkID(azuresim.SubscriptionID, "network", network)},
	}
}

func recordSpec(kind privatedns.Type, name string, records ...string) privatedns.RecordSetSpec {
	return privatedns.RecordSetSpec{RecordSetID: privatedns.RecordSetID{Zone: corp, Type: kind, Name: name}, TTL: 300, Records: records}
}

func address(name string, metadata map[string]string) azuresim.RecordSet {
	return azuresim.RecordSet{Name: name, Type: "A", TTL: 300, Records: []string{"10.0.0.4"}, Metadata: metadata}
}

func markedFor(marker string) map[string]string { return map[string]string{mark.OwnerKey: marker} }
