package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"

	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

const zoneFileType = "reconcile_private_dns_records"

var (
	zoneRecordsSubject = subject{name: "private_dns_records", backend: sandboxtest.Azure, object: newZoneRecords}
<<<<<<< HEAD
	// walkSubjects has a zone file of its own, beside an unlisted record set and with one that never changes.
=======
	// walkSubjects has a zone file of its own, beside a record set that no file lists.
>>>>>>> life
	walkSubjects = append(slices.DeleteFunc(slices.Clone(subjects), func(s subject) bool { return s.name == zoneRecordsSubject.name }), zoneRecordsSubject)
)

// zoneRecords is three record sets in a zone that is nobody's, beside one that no file lists. It has only the
// methods that the model test calls.
type zoneRecords struct {
	acctest.Object
	t        *testing.T
	env      *sandboxtest.Env
	zone, id string
	unlisted string
}

// commonRecord is the same in both contents.
const commonRecord = "db"

var (
	zoneRecordNames     = []string{"api", commonRecord, "www"}
	zoneRecordAddresses = map[acctest.Content]string{first: "10.0.0.4", second: "10.0.0.5"}
)

func zoneRecordAddress(name string, content acctest.Content) string {
	if name == commonRecord {
		content = first
	}
	return zoneRecordAddresses[content]
}

func newZoneRecords(t *testing.T, env *sandboxtest.Env) acctest.Object {
	z := &zoneRecords{t: t, env: env, zone: sandboxtest.UniqueName("files") + ".internal"}
	z.id = env.Azure.Sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, z.zone, nil)
	z.plant("unlisted", first)
	z.unlisted = z.sets()["unlisted"].Etag
	return z
}

func (z *zoneRecords) sets() map[string]azuresim.RecordSet {
	zone, _ := z.env.Azure.Sim.Zone(z.id)
	sets := map[string]azuresim.RecordSet{}
	for _, set := range zone.RecordSets {
		sets[set.Name] = set
	}
	return sets
}

func (z *zoneRecords) plant(name string, content acctest.Content) {
	if err := z.env.Azure.Sim.PlantRecordSets(z.id, azuresim.RecordSet{
		Name: name, Type: "A", TTL: 300, Records: []string{zoneRecordAddress(name, content)}, Metadata: z.sets()[name].Metadata,
	}); err != nil {
		z.t.Fatal(err)
	}
}

func (z *zoneRecords) Arguments(content acctest.Content) string {
	var file strings.Builder
	for _, name := range zoneRecordNames {
		fmt.Fprintf(&file, "%s 300 A %s\n", name, zoneRecordAddress(name, content))
	}
	return fmt.Sprintf("zone_id = %q\nzone_file = %q", z.id, &file)
}

func (z *zoneRecords) Plant(content acctest.Content, _ string) { z.Fill(content) }

func (z *zoneRecords) Fill(content acctest.Content) {
	for _, name := range zoneRecordNames {
		z.plant(name, content)
	}
}

func (z *zoneRecords) Remove() { z.remove(zoneRecordNames...) }

func (z *zoneRecords) remove(names ...string) {
	for _, name := range names {
		sets := z.env.Azure.Clients.NewRecordSetsClient()
		if _, err := sets.Delete(z.t.Context(), azuresim.ResourceGroup, z.zone, armprivatedns.RecordTypeA, name, nil); err != nil {
			z.t.Fatal(err)
		}
	}
}

func (z *zoneRecords) PlantBystander(string) acctest.Object {
	other := newZoneRecords(z.t, z.env)
	other.Fill(first)
	return other
}

func (z *zoneRecords) Inspect() acctest.Snapshot {
	sets := z.sets()
	if sets["unlisted"].Etag != z.unlisted {
		z.t.Errorf("the unlisted record set of %s is now %+v", z.zone, sets["unlisted"])
	}
	// A mark on the SOA names the holder of the sets whose claim is its key, and of those adopted without a write.
	var markers, addresses, versions []string
	marks := sets["@"].Metadata
	for _, mark := range marks {
		markers = append(markers, strings.Fields(mark)[0])
	}
	for _, name := range zoneRecordNames {
		set := sets[name]
		addresses, versions = append(addresses, set.Records...), append(versions, set.Etag)
		if marker := set.Metadata[mark.OwnerKey]; marker != "" && marks["reconcile_"+claimOf(marker)] == "" {
			markers = append(markers, marker)
		}
	}
	if len(markers)+len(addresses) == 0 {
		return acctest.Snapshot{}
	}
	slices.Sort(markers)
	found := acctest.Snapshot{
		Copies: 1, Marker: strings.Join(slices.Compact(markers), ","), Content: acctest.Content(fmt.Sprint(addresses)), Version: fmt.Sprint(versions, marks),
	}
	for content := range zoneRecordAddresses {
		if slices.EqualFunc(addresses, zoneRecordNames, func(address, name string) bool { return address == zoneRecordAddress(name, content) }) {
			found.Content = content
		}
	}
	return found
}
