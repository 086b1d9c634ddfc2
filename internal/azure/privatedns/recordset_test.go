package privatedns_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"
	"github.com/google/go-cmp/cmp"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

func TestEachWriteOfARecordSetIsOneConditionalRequest(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.plant(corp, nil)
	for kind, values := range map[privatedns.Type][2]string{
		privatedns.A: {"10.0.0.4", "10.0.0.5"}, privatedns.AAAA: {"fd00::4", "fd00::5"}, privatedns.CNAME: {"a.example", "b.example."},
		privatedns.MX: {"10 a.example", "0 ."}, privatedns.PTR: {"a.example", "b.example"},
		privatedns.SRV: {"1 5 443 a.example", "0 0 65535 b.example"}, privatedns.TXT: {" two  spaces ", `"quoted" \ é`},
	} {
		only := func(method, header, value string) {
			t.Helper()
			if got := c.Writes(); len(got) != 1 || got[0].Method != method || got[0].Header.Get(header) != value {
				t.Errorf("%s: got %v, want one %s with %s: %s", kind, got, method, header, value)
			}
		}
		stored := func() azuresim.RecordSet { return c.set(string(kind), "*.apps") }

		set := apply(t, c.run().records.Create, request(recordSpec(kind, "*.apps", values[0])))
		if only(http.MethodPut, "If-None-Match", "*"); len(c.Requests()) != 1 || !slices.Equal(stored().Records, values[:1]) {
			t.Errorf("%s: got %+v after %v", kind, stored(), c.Requests())
		}
		for _, records := range [][]string{values[1:], nil} {
			etag := stored().Etag
			set.Spec.Records = records
			set = apply(t, c.run().records.Update, set)
			if only(http.MethodPut, "If-Match", etag); !slices.Equal(stored().Records, records) {
				t.Errorf("%s: got %q, want %q", kind, stored().Records, records)
			}
		}
		etag := stored().Etag
		apply(t, c.run().records.Destroy, set)
		if only(http.MethodDelete, "If-Match", etag); len(c.Requests()) != 1 || stored().Name != "" {
			t.Errorf("%s: got %+v after %v", kind, stored(), c.Requests())
		}
	}
}

func TestADeleteOnAnOldEtagSparesARecordSetThatChangedHands(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.plant(corp, nil)
	set := apply(t, c.run().records.Create, request(recordSpec(privatedns.A, "@", "10.0.0.4")))
	c.plant(corp, nil, address("@", markedFor("team-b.abc")))
	apply(t, c.run().records.Destroy, set)
	if got := c.set("A", "@"); got.Metadata[mark.OwnerKey] != "team-b.abc" {
		t.Errorf("got %+v, want team-b's record set", got)
	}
}

func (c cloud) textOf(name string) []*armprivatedns.TxtRecord {
	c.t.Helper()
	got, err := c.Azure.Clients.NewRecordSetsClient().Get(ample(c.t), corp.Group, corp.Name, "TXT", name, nil)
	if err != nil {
		c.t.Fatal(err)
	}
	return got.Properties.TxtRecords
}

func TestLongTextIsSplitBetweenCharactersAndComesBackWhole(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.plant(corp, nil)
	text := strings.Repeat(`"q" \ é€😀`, 200)
	result, err := c.run().records.Create(ample(t), request(recordSpec(privatedns.TXT, "key", text)))
	if err != nil || !slices.Equal(result.Object.Live.Records, []string{text}) {
		t.Fatalf("got %v, want the text back", err)
	}
	for _, piece := range c.textOf("key")[0].Value {
		if len(*piece) > 255 || strings.ContainsRune(*piece, utf8.RuneError) {
			t.Errorf("Azure was sent %q", *piece)
		}
	}
}

func TestAdoptionAndDetachKeepTheRecordsAsTheyWereWritten(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.plant(corp, nil)
	split := []*armprivatedns.TxtRecord{{Value: []*string{new("v=DKIM1; "), new("p=abc")}}, {Value: []*string{new("another")}}}
	_, err := c.Azure.Clients.NewRecordSetsClient().CreateOrUpdate(ample(t), corp.Group, corp.Name, "TXT", "key", armprivatedns.RecordSet{
		Properties: &armprivatedns.RecordSetProperties{TTL: new(int64(300)), TxtRecords: split, Metadata: map[string]*string{"Ticket": new("42")}},
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	set := apply(t, c.run().records.Create, adopting(recordSpec(privatedns.TXT, "key", "another", "v=DKIM1; p=abc")))
	set.Policy.OnDestroy = engine.OnDestroyDetach
	apply(t, c.run().records.Destroy, set)
	if diff := cmp.Diff(split, c.textOf("key")) + cmp.Diff(map[string]string{"Ticket": "42"}, c.set("TXT", "key").Metadata); diff != "" {
		t.Errorf("the record set changed (-before +after):\n%s", diff)
	}
}

func TestACNAMEBesideAnothersRecordSetFailsAndSaysWhy(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.plant(corp, nil, address("api", nil))
	_, err := c.run().records.Create(ample(t), request(recordSpec(privatedns.CNAME, "api", "web.example")))
	if mentions(t, err, "cannot share its name"); c.set("A", "api").Name == "" {
		t.Error("the record set in the way was deleted")
	}
}

func TestANameCannotAddressAnotherObject(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.plant(corp, nil, address("api", nil))
	for _, name := range []string{"api?x=", "api#", "api%2F..", "x/../api"} {
		if set, _ := c.run().records.Find(ample(t), recordSpec(privatedns.A, name), ""); set != nil {
			t.Errorf("%q found %+v", name, set.Live)
		}
	}
}
