package dns_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

func TestValidateRefusesWhatAzureWouldRefuseOrDrop(t *testing.T) {
	env, w := simulated(t)
	type resource struct{ typeName, arguments string }
	record := func(name, kind, records, more string) resource {
		return resource{recordType, fmt.Sprintf("zone_id = %q\nname = %q\ntype = %q\nrecords = %s\n%s", corpID, name, kind, records, more)}
	}
	zone := func(name, more string) resource {
		return resource{zoneType, fmt.Sprintf("resource_group_name = \"network\"\nname = %q\n%s", name, more)}
	}
	link := func(name, network, more string) resource {
		return resource{linkType, fmt.Sprintf("zone_id = %q\nname = %q\nvirtual_network_id = %q\n%s", corpID, name, network, more)}
	}
	cases := []struct {
		resource
		// want is empty for what must be accepted.
		want string
	}{
		{record("api", "A", `["10.0.0.256"]`, ""), "IPv4 address"},
		{record("api", "A", `[for i in range(20) : "10.0.0.${i}"]`, ""), ""},
		{record("api", "A", `[for i in range(21) : "10.0.0.${i}"]`, ""), "at most 20 records, and this has 21"},
		{record("api", "A", `[null]`, ""), "null"},
		{record("www", "CNAME", `["a.example", "b.example"]`, ""), "one target"},
		{record("www", "CNAME", `["a.example", "A.example."]`, ""), ""},
		{record("@", "CNAME", `["a.example"]`, ""), "apex"},
		{record("key", "TXT", `["`+strings.Repeat("é", 2048)+`"]`, ""), ""},
		{record("key", "TXT", `["`+strings.Repeat("é", 2048)+`", "x"]`, ""), "at most 4096 bytes"},
		{record("api", "NS", `[]`, ""), "not a record type"},
		{record("API.Corp.Internal.", "A", `[]`, ""), `write "API"`},
		{record("corp.internal.", "A", `[]`, ""), `write "@"`},
		{record("mycorp.internal", "A", `[]`, ""), ""},
		{record("a/b", "A", `[]`, ""), "not a record set's name"},
		{record("api", "A", `[]`, "ttl = -1"), "between 0"},
		{record("api", "A", `[]`, `metadata = { "cost centre" = "1" }`), "discards"},
		{record("api", "A", `[]`, `metadata = { creator = "created by private endpoint pe" }`), "private-endpoint:pe"},
		{zone("internal", ""), "2 to 34 labels"},
		{zone("corp.internal.", ""), `write "corp.internal"`},
		{zone("corp.internal", `tags = { "app:name" = "x" }`), "discards"},
		{zone("corp.internal", `tags = { "1st" = "x" }`), "discards"},
		{zone("corp.internal", `tags = { Reconcile_Owner = "x" }`), "provider's own key"},
		{zone("corp.internal", `tags = { team = "a", Team = "b" }`), "one key to Azure"},
		{zone("corp.internal", `tags = { for i in range(14) : "tag${i}" => "x" }`), ""},
		{zone("corp.internal", `tags = { for i in range(15) : "tag${i}" => "x" }`), "no room for reconcile_owner"},
		{zone("corp.internal", `soa { email = "me@corp.internal" }`), `write "me.corp.internal"`},
		{link("-hub", hubNetwork, ""), "not a link's name"},
		{link("hub", hubNetwork+"/subnets/a", ""), "not the ID of a virtual network"},
		{link("hub", hubNetwork, `resolution_policy = "NxDomainRedirect"`), "privatelink zones only"},
	}
	for i, c := range cases {
		w.Write(fmt.Sprintf("case%d.tf", i), acctest.ResourceBlock(c.typeName, fmt.Sprint("case", i), c.arguments))
	}
	w.Init()
	var report struct {
		Diagnostics []struct {
			Detail string
			Range  struct{ Filename string }
		}
	}
	check(t, json.Unmarshal([]byte(w.Fails("validate", "-json")), &report))
	errorsIn := map[string][]string{}
	for _, diagnostic := range report.Diagnostics {
		errorsIn[diagnostic.Range.Filename] = append(errorsIn[diagnostic.Range.Filename], diagnostic.Detail)
	}
	for i, c := range cases {
		got := errorsIn[fmt.Sprintf("case%d.tf", i)]
		if len(got) != min(len(c.want), 1) || !strings.Contains(strings.Join(got, ""), c.want) {
			t.Errorf("got %q, want %q, for:\n%.300s", got, c.want, c.arguments)
		}
	}
	if sent := env.AllRequests(); len(sent) > 0 {
		t.Errorf("validate sent %v", sent)
	}
}
