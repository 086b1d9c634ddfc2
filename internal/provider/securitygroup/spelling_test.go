package securitygroup_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/openstack/secgroup"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// spelling is a rule's fields in HCL, and what they mean.
type spelling struct {
	fields  []string
	meaning string
}

func spellings(groupID string) []spelling {
	var all []spelling
	for meaning, texts := range map[string][]string{
		"ingress any from 0.0.0.0/0": {
			`direction="ingress"`,
			`direction=" Ingress"; ethertype="ipv4"; protocol="any"; port_range_min=1; port_range_max=65535; remote_ip_prefix="0.0.0.0/0"`,
			`direction="ingress"; ethertype=""; protocol="all"; remote_ip_prefix="0.0.0.0/0.0.0.0"; remote_group_id=""; description=""`,
		},
		"ingress ipv6-icmp all from ::/0": {
			`direction="ingress"; protocol="58"; remote_ip_prefix="::/0"`,
			`direction="ingress"; ethertype="IPv6"; protocol="icmp"`,
			`direction="ingress"; ethertype=""; protocol="ICMP"; remote_ip_prefix="0::/0"`,
		},
		"ingress icmp 0 from 0.0.0.0/0": {`direction="ingress"; protocol="icmp"; port_range_min=0`},
		"ingress tcp 443 from group " + groupID: {
			`direction="ingress"; protocol="TCP"; port_range_max=443; remote_group_id="` + strings.ToUpper(groupID) + `"`,
			`direction="ingress"; ethertype=""; protocol=6; port_range_min=443; remote_ip_prefix=""; remote_group_id="` + groupID + `"`,
		},
	} {
		for _, text := range texts {
			all = append(all, spelling{fields: strings.Split(text, "; "), meaning: meaning})
		}
	}
	return all
}

// hcl writes the rule, with each field for which late is true left unknown until apply.
func (s spelling) hcl(late func(field int) bool) string {
	fields := make([]string, len(s.fields))
	for i, field := range s.fields {
		if fields[i] = field; late(i) {
			name, value, _ := strings.Cut(field, "=")
			fields[i] = fmt.Sprintf("%s=[%s][terraform_data.late.output]", name, value)
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// One rule set holds a rule for every change from one spelling to another, so that Terraform's own
// checks of a plan see all of them in a few runs.
func TestAnyChangeOfSpellingOrMeaningPlansAndAppliesCleanly(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	id := neutron.CreateGroup("web")
	all := spellings(id)
	never := func(int) bool { return false }
	var before, respelt, changed []string
	meanings := map[string]string{}
	for i, from := range all {
		for j, to := range all {
			for k, late := range []func(int) bool{func(field int) bool { return field%2 == 0 }, func(field int) bool { return field%2 == 1 }} {
				name, same := fmt.Sprintf("r%d_%d_%d", i, j, k), from
				if from.meaning == to.meaning {
					same = to
				}
				before, respelt = append(before, name+"="+from.hcl(never)), append(respelt, name+"="+same.hcl(never))
				changed, meanings[name] = append(changed, name+"="+to.hcl(late)), to.meaning
			}
		}
	}
	config := func(rules []string) string {
		return acctest.ResourceBlock(rulesType, "web", ruleSet(id, rules...), exclusive)
	}

	w.Init(config(before))
	w.Apply()
	w.Write("main.tf", config(respelt))
	w.WantEmptyPlan()

	env.ResetRequests()
	changed = append(changed, "whole=[{direction=\"ingress\"}][terraform_data.late.output]")
	meanings["whole"] = "ingress any from 0.0.0.0/0"
	w.Write("main.tf", config(changed), `resource "terraform_data" "late" { input = 0 }`)
	w.Apply()
	if writes := env.Writes(); len(writes) > 0 {
		t.Errorf("the set has the same meanings as before, and the apply wrote %v", writes)
	}
	w.Write("output.tf", `output "rules" { value = jsonencode(`+rulesType+`.web.rules) }`)
	wantText(t, w.Apply(), "0 added, 0 changed, 0 destroyed")

	var state map[string]map[string]string
	if err := json.Unmarshal([]byte(w.Must("output", "-raw", "rules")), &state); err != nil {
		t.Fatal(err)
	}
	for name, want := range meanings {
		var written secgroup.Fields
		for field := range written {
			written[field] = state[name][secgroup.Field(field).String()]
		}
		if got, problems := secgroup.Parse(written); got.String() != want || !problems.Valid() {
			t.Errorf("%s is %q in state, want %s", name, written, want)
		}
	}
}
