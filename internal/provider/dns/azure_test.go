package dns_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

// The tests in this file use nothing of the simulator's, so they can run against real Azure.

// wantStored checks record sets by the JSON that Azure holds for them.
func (at target) wantStored(want map[string]string) {
	at.t.Helper()
	sets := at.recordSets()
	for key, part := range want {
		stored, err := json.Marshal(sets[key])
		if err != nil || !strings.Contains(string(stored), part) {
			at.t.Errorf("%s is %s, want it to hold %s", key, stored, part)
		}
	}
}

func TestAzureHoldsEveryRecordTypeAndSpellingIsNoChange(t *testing.T) {
	at := newTarget(t)
	long := strings.Repeat(`say "é" \ `, 60)
	config := func(defaults, changing string) string {
		blocks := []string{
			fmt.Sprintf("provider \"reconcile\" {\nazure {\ndefault_tags = %s\n}\n}", defaults),
			at.zoneBlock("tags = { Team = \"net\" }\nsoa {\nemail = \"hostmaster.example\"\nminimum_ttl = 30\n}"),
			recordBlock("apex", "@", "A", `["10.0.0.4", "10.0.0.5"]`, "ttl = 0", `metadata = { ticket = "42" }`),
			recordBlock("empty", "Empty", "A", `[]`),
			recordBlock("wild", "*.apps", "AAAA", `["fd00::1", "fd00::2"]`),
			recordBlock("alias", "www", "CNAME", `["web.example"]`),
			recordBlock("mail", "@", "MX", `["10 mail.example", "20 backup.example"]`),
			recordBlock("back", "4", "PTR", `["host.example"]`),
			recordBlock("sip", "_sip._tcp", "SRV", `["1 5 443 sip.example"]`),
			recordBlock("text", "key", "TXT", fmt.Sprintf(`[%q, "short"]`, long)),
			changing,
		}
		if at.network != "" {
			blocks = append(blocks, linkBlock(at.network))
		}
		return strings.Join(blocks, "\n")
	}
	first := config(`{ env = "test", team = "default", gone = "soon" }`, recordBlock("moving", "moving", "A", `["10.0.0.9"]`)+
		recordBlock("before", "renamed", "A", `["10.0.0.8"]`))
	at.Init(first)
	defer at.destroy()
	at.Apply()
	at.wantStored(map[string]string{
		"@/SOA": `"minimumTtl":30`, "@/A": `"ticket":"42"},"ttl":0`, "empty/A": `"aRecords":[]`, "*.apps/AAAA": `"fd00::2"`,
		"www/CNAME": `"cname":"web.example"`, "@/MX": `{"exchange":"backup.example","preference":20}`, "4/PTR": `"ptrdname":"host.example"`,
		"_sip._tcp/SRV": `{"port":443,"priority":1,"target":"sip.example","weight":5}`, "key/TXT": `{"value":["short"]}`,
	})

	respell := strings.NewReplacer(
		`"10.0.0.4", "10.0.0.5"`, `"10.0.0.5", "10.0.0.4"`, "fd00::1", "FD00:0:0::0001", `.example"`, `.Example."`, "1 5 443", "1  5  443",
		`"Empty"`, `"EMPTY"`, `"Hub"`, `"hub"`, `"AAAA"`, `"aaaa"`, at.zone, strings.ToUpper(at.zone), "resourceGroups", "resourcegroups",
		zoneType+".corp.id", "lower("+zoneType+".corp.id)")
	at.Write("main.tf", respell.Replace(first))
	at.WantEmptyPlan()

	// One name changes type in place, and one as it moves to another resource.
	before := at.recordSets()
	at.Write("main.tf", respell.Replace(config(`{ env = "prod" }`, recordBlock("moving", "moving", "CNAME", `["web.example"]`)+
		recordBlock("after", "renamed", "CNAME", `["web.example"]`))),
		fmt.Sprintf("moved {\nfrom = %[1]s.before\nto = %[1]s.after\n}", recordType))
	at.Apply()
	at.wantStored(map[string]string{"moving/CNAME": "cname", "renamed/CNAME": "cname", "moving/A": "null", "renamed/A": "null"})
	for key, set := range at.recordSets() {
		if old := before[key]; old != nil && *old.Etag != *set.Etag {
			t.Errorf("%s was written for a change of spelling", key)
		}
	}
	zone, err := at.clients.NewPrivateZonesClient().Get(t.Context(), at.group, at.zone, nil)
	check(t, err)
	var tags []string
	for key, value := range zone.Tags {
		tags = append(tags, key+"="+strings.Split(*value, ".")[0])
	}
	if slices.Sort(tags); !slices.Equal(tags, []string{"Team=net", "env=prod", "reconcile_owner=" + acctest.Owner}) {
		t.Errorf("the zone has the tags %v", tags)
	}
	at.WantEmptyPlan()
}

func TestAzureRecordsMayBeUnknownBesideARespeltOne(t *testing.T) {
	at := newTarget(t)
	config := func(round int, known, ttl string) string {
		return fmt.Sprintf("resource \"terraform_data\" \"host\" {\ninput = \"fd00::2\"\ntriggers_replace = %d\n}\n", round) + at.zoneBlock("") +
			recordBlock("same", "same", "AAAA", fmt.Sprintf("[%q, terraform_data.host.output]", known)) +
			recordBlock("edited", "edited", "AAAA", fmt.Sprintf("[%q, terraform_data.host.output]", known), "ttl = "+ttl) +
			recordBlock("known", "known", "AAAA", fmt.Sprintf("[%q, \"fd00::2\"]", known), "ttl = "+ttl)
	}
	at.Init(config(1, "fd00::1", "300"))
	defer at.destroy()
	at.Apply()
	etag := *at.recordSets()["same/AAAA"].Etag

	// The unknown value turns out to be the old one, so the set means what it did.
	at.Write("main.tf", config(2, "FD00:0::1", "60"))
	at.Apply()
	at.wantStored(map[string]string{"same/AAAA": etag, "edited/AAAA": `"ttl":60`, "known/AAAA": `"ttl":60`})
}

func TestAzureDataSourcesReadWhatIsThere(t *testing.T) {
	at := newTarget(t)
	at.Init(at.zoneBlock(`tags = { team = "net" }`), recordBlock("mail", "@", "MX", `["10 mail.example"]`, "ttl = 60"), fmt.Sprintf(`
		data %[1]q "corp" {
		  resource_group_name = %[1]s.corp.resource_group_name
		  name                = %[1]s.corp.name
		}
		data %[2]q "mail" {
		  zone_id = %[2]s.mail.zone_id
		  name    = "@"
		  type    = "mx"
		}
		locals {
		  zone = data.%[1]s.corp
		  set  = data.%[2]s.mail
		}
		output "found" {
		  value = join(" ", [local.zone.owner, jsonencode(local.zone.tags), local.zone.soa.retry_time, local.zone.id == %[1]s.corp.id,
		    local.set.owner, local.set.ttl, one(local.set.records), local.set.fqdn])
		}`, zoneType, recordType))
	defer at.destroy()
	acctest.WantText(t, at.Apply(), fmt.Sprintf(`%[1]s {\"team\":\"net\"} 300 true %[1]s 60 10 mail.example %[2]s.`, acctest.Owner, at.zone))
}
