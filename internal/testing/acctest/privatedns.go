package acctest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"

	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// NewZone returns a private DNS zone, whose contents differ in a tag and in the SOA.
func NewZone(t *testing.T, env *sandboxtest.Env) Object {
	t.Helper()
	return &dnsObject{t: t, part: dnsZone{newDNSPlace(t, env)}}
}

// NewLink returns a virtual network link in a zone that is nobody's.
func NewLink(t *testing.T, env *sandboxtest.Env) Object {
	t.Helper()
	return &dnsObject{t: t, part: dnsLink{newDNSPlace(t, env).planted(), sandboxtest.UniqueName("hub")}}
}

// NewRecordSet returns a record set in a zone that is nobody's.
func NewRecordSet(t *testing.T, env *sandboxtest.Env) Object {
	t.Helper()
	return &dnsObject{t: t, part: dnsRecordSet{newDNSPlace(t, env).planted(), sandboxtest.UniqueName("api")}}
}

// dnsPart is what differs between a zone, a link and a record set.
type dnsPart interface {
	id() string
	arguments(content Content) string
	// write leaves the content as it is when given none. tags is the whole map.
	write(content Content, tags map[string]string)
	// read reports false if the object is absent.
	read() (found Snapshot, tags map[string]string, exists bool)
	remove()
	neighbour() dnsPart
}

// stageKey is the tag or metadata entry that names an object's content.
const stageKey = "stage"

type dnsObject struct {
	t    *testing.T
	part dnsPart
}

func (o *dnsObject) Arguments(content Content) string { return o.part.arguments(content) }
func (o *dnsObject) ImportID() string                 { return o.part.id() }
func (o *dnsObject) Remove()                          { o.part.remove() }
func (o *dnsObject) Fill(content Content)             { o.retag(content, stageKey, string(content)) }
func (o *dnsObject) SetMarker(marker string)          { o.retag("", mark.OwnerKey, marker) }

func (o *dnsObject) Plant(content Content, marker string) {
	tags := map[string]string{stageKey: string(content)}
	if marker != "" {
		tags[mark.OwnerKey] = marker
	}
	o.part.write(content, tags)
}

func (o *dnsObject) SetPauseMark(on bool) {
	o.retag("", mark.PauseKey, map[bool]string{true: "incident"}[on])
}

func (o *dnsObject) retag(content Content, key, value string) {
	_, found, exists := o.part.read()
	if !exists {
		o.t.Fatalf("%s does not exist", o.part.id())
	}
	tags := map[string]string{}
	maps.Copy(tags, found)
	if tags[key] = value; value == "" {
		delete(tags, key)
	}
	o.part.write(content, tags)
}

func (o *dnsObject) Inspect() Snapshot {
	found, tags, exists := o.part.read()
	if !exists {
		return Snapshot{}
	}
	found.Copies, found.Marker = 1, tags[mark.OwnerKey]
	if tags[stageKey] != string(found.Content) {
		found.Content = Content(fmt.Sprintf("%s, with the tags %v", found.Content, tags))
	}
	return found
}

func (o *dnsObject) PlantBystander(marker string) Object {
	bystander := &dnsObject{t: o.t, part: o.part.neighbour()}
	bystander.Plant(First, marker)
	return bystander
}

// dnsPlace is a zone in the simulator.
type dnsPlace struct {
	t     *testing.T
	azure *sandboxtest.AzureBackend
	zone  string
}

func newDNSPlace(t *testing.T, env *sandboxtest.Env) dnsPlace {
	t.Helper()
	return dnsPlace{t: t, azure: env.Azure, zone: sandboxtest.UniqueName("corp") + ".internal"}
}

func (p dnsPlace) planted() dnsPlace {
	p.azure.Sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, p.zone, nil)
	return p
}

func (p dnsPlace) zoneID() string {
	return azuresim.ZoneID(azuresim.SubscriptionID, azuresim.ResourceGroup, p.zone)
}

func (p dnsPlace) check(err error) {
	if err != nil {
		p.t.Fatalf("writing to %s: %v", p.zone, err)
	}
}

// awaitARM sees a long-running write out. The SDK's own loop would sleep for a second at least.
func awaitARM[T any](poller *runtime.Poller[T], err error) error {
	for ; err == nil && !poller.Done(); time.Sleep(time.Millisecond) {
		_, err = poller.Poll(context.Background()) //nolint:bodyclose // The SDK has read and closed it.
	}
	if err == nil {
		_, err = poller.Result(context.Background())
	}
	return err
}

func armTags(tags map[string]string) map[string]*string {
	wire := map[string]*string{}
	for key, value := range tags {
		wire[key] = &value
	}
	return wire
}

// contentOf names the content whose value was found, or else describes it.
func contentOf[V comparable](values map[Content]V, found V) Content {
	for content, value := range values {
		if value == found {
			return content
		}
	}
	return Content(fmt.Sprint(found))
}

// withState adds to a content the provisioning state that keeps it from being in service.
func withState(content Content, state string) Content {
	if state != "Succeeded" {
		return content + Content(" and "+state)
	}
	return content
}

type dnsZone struct{ dnsPlace }

var soaTTLs = map[Content]int64{First: 600, Second: 900}

func (z dnsZone) id() string { return z.zoneID() }

func (z dnsZone) neighbour() dnsPart {
	z.zone = sandboxtest.UniqueName("next") + ".internal"
	return z
}

func (z dnsZone) arguments(content Content) string {
	return fmt.Sprintf("resource_group_name = %q\nname = %q\ntags = { %s = %q }\nsoa {\nttl = %d\n}\n",
		azuresim.ResourceGroup, z.zone, stageKey, content, soaTTLs[content])
}

func (z dnsZone) write(content Content, tags map[string]string) {
	ctx := context.Background()
	z.check(awaitARM(z.azure.Clients.NewPrivateZonesClient().BeginCreateOrUpdate(ctx, azuresim.ResourceGroup, z.zone,
		armprivatedns.PrivateZone{Location: new("global"), Tags: armTags(tags)}, nil)))
	if content != "" {
		_, err := z.azure.Clients.NewRecordSetsClient().Update(ctx, azuresim.ResourceGroup, z.zone, armprivatedns.RecordTypeSOA, "@",
			armprivatedns.RecordSet{Properties: &armprivatedns.RecordSetProperties{TTL: new(soaTTLs[content])}}, nil)
		z.check(err)
	}
}

func (z dnsZone) read() (Snapshot, map[string]string, bool) {
	zone, exists := z.azure.Sim.Zone(z.id())
	at := slices.IndexFunc(zone.RecordSets, func(set azuresim.RecordSet) bool { return set.Type == "SOA" })
	if !exists || at < 0 {
		return Snapshot{}, nil, false
	}
	soa := zone.RecordSets[at]
	return Snapshot{Content: withState(contentOf(soaTTLs, soa.TTL), zone.ProvisioningState), Version: zone.Etag + " " + soa.Etag}, zone.Tags, true
}

func (z dnsZone) remove() {
	z.check(awaitARM(z.azure.Clients.NewPrivateZonesClient().BeginDelete(context.Background(), azuresim.ResourceGroup, z.zone, nil)))
}

type dnsLink struct {
	dnsPlace
	name string
}

var registrations = map[Content]bool{First: false, Second: true}

func (l dnsLink) id() string         { return l.zoneID() + "/virtualNetworkLinks/" + l.name }
func (l dnsLink) neighbour() dnsPart { return dnsLink{l.dnsPlace, sandboxtest.UniqueName("spoke")} }

func (l dnsLink) network() string {
	return azuresim.VirtualNetworkID(azuresim.SubscriptionID, azuresim.ResourceGroup, l.name)
}

func (l dnsLink) arguments(content Content) string {
	return fmt.Sprintf("zone_id = %q\nname = %q\nvirtual_network_id = %q\nregistration_enabled = %t\ntags = { %s = %q }\n",
		l.zoneID(), l.name, l.network(), registrations[content], stageKey, content)
}

func (l dnsLink) write(content Content, tags map[string]string) {
	if content == "" {
		found, _, _ := l.read()
		content = found.Content
	}
	l.check(awaitARM(l.azure.Clients.NewVirtualNetworkLinksClient().BeginCreateOrUpdate(context.Background(), azuresim.ResourceGroup, l.zone, l.name,
		armprivatedns.VirtualNetworkLink{Location: new("global"), Tags: armTags(tags), Properties: &armprivatedns.VirtualNetworkLinkProperties{
			VirtualNetwork: &armprivatedns.SubResource{ID: new(l.network())}, RegistrationEnabled: new(registrations[content]),
		}}, nil)))
}

func (l dnsLink) read() (Snapshot, map[string]string, bool) {
	zone, _ := l.azure.Sim.Zone(l.zoneID())
	for _, link := range zone.Links {
		if link.Name == l.name {
			return Snapshot{Content: withState(contentOf(registrations, link.RegistrationEnabled), link.ProvisioningState), Version: link.Etag}, link.Tags, true
		}
	}
	return Snapshot{}, nil, false
}

func (l dnsLink) remove() {
	l.check(awaitARM(l.azure.Clients.NewVirtualNetworkLinksClient().BeginDelete(context.Background(), azuresim.ResourceGroup, l.zone, l.name, nil)))
}

type dnsRecordSet struct {
	dnsPlace
	name string
}

type addressPair struct {
	ttl       int64
	low, high string
}

var addressPairs = map[Content]addressPair{First: {300, "10.0.0.4", "10.0.0.5"}, Second: {60, "10.0.0.5", "10.0.0.6"}}

func (r dnsRecordSet) id() string { return r.zoneID() + "/A/" + r.name }
func (r dnsRecordSet) neighbour() dnsPart {
	return dnsRecordSet{r.dnsPlace, sandboxtest.UniqueName("web")}
}

func (r dnsRecordSet) arguments(content Content) string {
	pair := addressPairs[content]
	return fmt.Sprintf("zone_id = %q\nname = %q\ntype = \"A\"\nttl = %d\nrecords = [%q, %q]\nmetadata = { %s = %q }\n",
		r.zoneID(), r.name, pair.ttl, pair.low, pair.high, stageKey, content)
}

func (r dnsRecordSet) find() (azuresim.RecordSet, bool) {
	zone, _ := r.azure.Sim.Zone(r.zoneID())
	for _, set := range zone.RecordSets {
		if set.Name == r.name && set.Type == "A" {
			return set, true
		}
	}
	return azuresim.RecordSet{Name: r.name, Type: "A"}, false
}

func (r dnsRecordSet) write(content Content, metadata map[string]string) {
	set, _ := r.find()
	if pair, given := addressPairs[content]; given {
		set.TTL, set.Records = pair.ttl, []string{pair.low, pair.high}
	}
	set.Metadata = metadata
	r.check(r.azure.Sim.PlantRecordSets(r.zoneID(), set))
}

func (r dnsRecordSet) read() (Snapshot, map[string]string, bool) {
	set, exists := r.find()
	found := Snapshot{Content: Content(fmt.Sprint(set.TTL, set.Records)), Version: set.Etag}
	if len(set.Records) == 2 {
		found.Content = contentOf(addressPairs, addressPair{set.TTL, slices.Min(set.Records), slices.Max(set.Records)})
	}
	return found, set.Metadata, exists
}

func (r dnsRecordSet) remove() {
	_, err := r.azure.Clients.NewRecordSetsClient().Delete(context.Background(), azuresim.ResourceGroup, r.zone, armprivatedns.RecordTypeA, r.name, nil)
	r.check(err)
}
