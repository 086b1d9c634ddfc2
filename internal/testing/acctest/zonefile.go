package acctest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"

	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// NewZoneFile returns three record sets in a zone that is nobody's. Its marker is that of the resource that holds them.
func NewZoneFile(t *testing.T, env *sandboxtest.Env) Object {
	t.Helper()
	return &zoneFile{newDNSPlace(t, env).planted(), sandboxtest.UniqueName("site")}
}

type zoneFile struct {
	dnsPlace
	site string
}

var fileAddresses = map[Content]string{First: "10.0.0.4", Second: "10.0.0.5"}

func (z *zoneFile) names() []string {
	return []string{"api." + z.site, "db." + z.site, "www." + z.site}
}

func (z *zoneFile) Arguments(content Content) string {
	var file strings.Builder
	for _, name := range z.names() {
		fmt.Fprintf(&file, "%s 300 A %s\n", name, fileAddresses[content])
	}
	return fmt.Sprintf("zone_id = %q\nzone_file = %q\nunlisted = \"keep\"\n", z.zoneID(), &file)
}

// read returns the file's record sets and the SOA.
func (z *zoneFile) read() (sets []azuresim.RecordSet, soa azuresim.RecordSet) {
	zone, _ := z.azure.Sim.Zone(z.zoneID())
	for _, set := range zone.RecordSets {
		set.Metadata = maps.Clone(set.Metadata)
		if set.Metadata == nil {
			set.Metadata = map[string]string{}
		}
		if set.Type == "SOA" {
			soa = set
		} else if slices.Contains(z.names(), set.Name) {
			sets = append(sets, set)
		}
	}
	return sets, soa
}

// plantedName is the collection's name if the test has made it. No other file in the zone has it.
func (z *zoneFile) plantedName() string { return "records00" + z.site[len(z.site)-8:] }

// name returns the collection that the record sets' markers name, if any.
func (z *zoneFile) name() string {
	sets, _ := z.read()
	for _, set := range sets {
		if _, name, ok := strings.Cut(set.Metadata[mark.OwnerKey], "."); ok {
			return name
		}
	}
	return ""
}

func (z *zoneFile) ImportID() string {
	if name := z.name(); name != "" {
		return z.zoneID() + "/recordSets/" + name
	}
	return z.zoneID()
}

// marks returns the keys of the SOA's marks that are not a bystander's.
func (z *zoneFile) marks() (keys []string) {
	_, soa := z.read()
	for key := range soa.Metadata {
		providers := !strings.HasPrefix(key, "reconcile_records00") && !z.bystander()
		if providers || key == "reconcile_"+z.name() {
			keys = append(keys, key)
		}
	}
	return keys
}

func (z *zoneFile) bystander() bool { return strings.HasPrefix(z.site, "next-") }

func (z *zoneFile) edit(change func(*azuresim.RecordSet)) {
	sets, _ := z.read()
	for i := range sets {
		change(&sets[i])
	}
	z.check(z.azure.Sim.PlantRecordSets(z.zoneID(), sets...))
}

func (z *zoneFile) Plant(content Content, marker string) {
	for _, name := range z.names() {
		z.check(z.azure.Sim.PlantRecordSets(z.zoneID(), azuresim.RecordSet{Name: name, Type: "A", TTL: 300, Records: []string{fileAddresses[content]}}))
	}
	z.SetMarker(marker)
}

func (z *zoneFile) Fill(content Content) {
	z.edit(func(set *azuresim.RecordSet) { set.Records = []string{fileAddresses[content]} })
}

// SetMarker hands the record sets over as another resource would: by a mark on the SOA, and then one by one.
func (z *zoneFile) SetMarker(marker string) {
	name := z.name()
	if name == "" {
		name = z.plantedName()
	}
	_, soa := z.read()
	for _, key := range append(z.marks(), "reconcile_"+name) {
		delete(soa.Metadata, key)
	}
	if marker != "" {
		soa.Metadata["reconcile_"+name] = marker + " anchor=0"
	}
	z.check(z.azure.Sim.PlantRecordSets(z.zoneID(), soa))
	if holder, wellFormed := mark.Parse(marker); wellFormed {
		marker = mark.Marker{Owner: holder.Owner, Claim: name}.String()
	}
	z.edit(func(set *azuresim.RecordSet) {
		if set.Metadata[mark.OwnerKey] = marker; marker == "" {
			delete(set.Metadata, mark.OwnerKey)
		}
	})
}

func (z *zoneFile) SetPauseMark(on bool) {
	z.edit(func(set *azuresim.RecordSet) {
		if set.Metadata[mark.PauseKey] = "incident"; !on {
			delete(set.Metadata, mark.PauseKey)
		}
	})
}

func (z *zoneFile) Remove() {
	z.SetMarker("")
	for _, name := range z.names() {
		_, err := z.azure.Clients.NewRecordSetsClient().Delete(context.Background(), azuresim.ResourceGroup, z.zone, armprivatedns.RecordTypeA, name, nil)
		z.check(err)
	}
}

func (z *zoneFile) PlantBystander(marker string) Object {
	other := &zoneFile{z.dnsPlace, sandboxtest.UniqueName("next")}
	other.Plant(First, marker)
	return other
}

func (z *zoneFile) Inspect() Snapshot {
	sets, soa := z.read()
	var markers, addresses, versions, residue []string
	for _, set := range sets {
		addresses, versions = append(addresses, set.Records...), append(versions, set.Etag)
		marker := set.Metadata[mark.OwnerKey]
		owner, name, _ := strings.Cut(marker, ".")
		if holder, _, _ := strings.Cut(soa.Metadata["reconcile_"+name], " "); strings.HasPrefix(holder, owner+".") {
			marker = holder
		}
		markers = append(markers, marker)
	}
	for _, key := range z.marks() {
		residue = append(residue, soa.Metadata[key])
	}
	slices.Sort(residue)
	found := Snapshot{Residue: strings.Join(residue, ",")}
	if len(sets) == 0 {
		return found
	}
	slices.Sort(markers)
	found.Copies, found.Marker, found.Version = 1, strings.Join(slices.Compact(markers), ","), fmt.Sprint(versions)
	found.Content = Content(fmt.Sprint(addresses))
	for content, address := range fileAddresses {
		if slices.Equal(addresses, slices.Repeat([]string{address}, len(z.names()))) {
			found.Content = content
		}
	}
	return found
}
