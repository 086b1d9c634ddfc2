package provider_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

var record = flag.String("record-state", "", "write state files for a new stored format into this folder of testdata/state")

// fixtureClaim stands for the claim in every recorded state file.
const fixtureClaim = "k3v7q2m4xa"

// TestStateOfEveryReleaseOpensWithAnEmptyPlan opens state files that the real CLI wrote. A fixture is
// never edited or recorded again: a new format gets a new folder.
func TestStateOfEveryReleaseOpensWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	// A zone file's ID and its zone's mark hold its claim, so the dns package opens its fixture.
	others := slices.DeleteFunc(slices.Clone(subjects), func(s subject) bool { return s.name == "private_dns_records" })
	// The fixture of a placement control is of an ordinary application.
	others[slices.IndexFunc(others, func(s subject) bool { return s.name == "dr_placement_control" })].object = acctest.NewDRPlacementControl
	forEachOf(t, others, stageTests{"opens": func(t *testing.T, s *stage) {
		w := acctest.NewWorkspace(t, s.env)
		w.Init(s.resource(first))
		if *record != "" {
			recordState(s, w)
			return
		}
		s.Plant(first, acctest.Owner+"."+fixtureClaim)
		planted := s.Inspect()
		fixtures, _ := filepath.Glob(filepath.Join("testdata", "state", "*", s.name+".tfstate.json"))
		if len(fixtures) == 0 {
			t.Fatal("the resource has no fixture: record one with -record-state")
		}
		for _, fixture := range fixtures {
			state, err := os.ReadFile(fixture)
			s.check(err)
			w.Write("terraform.tfstate", s.placeholders(false).Replace(string(state)))
			acctest.WantText(t, w.WantEmptyPlan(), "Refreshing state")
			s.check(s.is(planted))
		}
		// Only a resource that still holds its object deletes it.
		w.Must("destroy", "-auto-approve")
		s.check(s.gone())
	}})
}

// withRulesAsObjects returns a workspace with a configuration and its state of schema 0, whose set has the given rules.
func withRulesAsObjects(t *testing.T, name string, rules func(groupID string) []acctest.Rule) (*acctest.Workspace, *sandboxtest.Env) {
	t.Helper()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	id := neutron.CreateGroup("web")
	neutron.DeleteRules(neutron.Group(id).Rules...)
	neutron.AddRules(id, rules(id)...)
	neutron.Retag(id, nil, "reconcile_rules_owner="+acctest.Owner+"."+fixtureClaim)
	fixture := func(suffix string) string {
		text, err := os.ReadFile(filepath.Join("testdata", "state", "rules-as-objects", name+suffix))
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "<name 0>", id)
	}
	w.Init(fixture(".tf"))
	w.Write("terraform.tfstate", fixture(".tfstate.json"))
	return w, env
}

func onlySSH(string) []acctest.Rule { return []acctest.Rule{acctest.TCP(22, "10.0.0.0/8")} }

func TestRulesStoredAsObjectsOpenWithAnEmptyPlanAndASmallFirstEdit(t *testing.T) {
	t.Parallel()
	w, env := withRulesAsObjects(t, "spellings", func(id string) []acctest.Rule {
		return []acctest.Rule{
			acctest.TCP(22, "10.0.0.0/8"), acctest.TCP(80, "0.0.0.0/0"),
			{Direction: "ingress", Protocol: "17", Min: new(8000), Max: new(8100), Prefix: "192.0.2.7/32"},
			{Direction: "ingress", Protocol: "icmp", Min: new(8), Prefix: "10.0.0.0/8"},
			{Direction: "ingress", Ethertype: "IPv6", RemoteGroup: id},
			{Direction: "ingress", Ethertype: "IPv6", Protocol: "tcp", Min: new(443), Max: new(443), Prefix: "::/0"},
			{Direction: "egress"}, {Direction: "egress", Ethertype: "IPv6"},
		}
	})
	w.WantEmptyPlan()
	acctest.WantText(t, w.Apply(), "0 added, 0 changed, 0 destroyed")
	if writes := env.Writes(); len(writes) > 0 {
		t.Errorf("the upgrade wrote %v", writes)
	}

	w.Write("main.tf", strings.Replace(w.Read("main.tf"), "8100", "8200", 1))
	output := w.Apply()
	var shown []string
	for _, match := range regexp.MustCompile(`(?m)^ +[-+~] "(\w+)" += \{`).FindAllStringSubmatch(output, -1) {
		shown = append(shown, match[1])
	}
	if want := []string{"bare", "full", "high", "moved"}; !slices.Equal(shown, want) {
		t.Errorf("the first edit shows %q, want %q:\n%s", shown, want, output)
	}
	// An empty update only reads the group.
	writes := slices.DeleteFunc(env.Writes(), func(e proxy.Entry) bool { return string(e.Body) == `{"security_group":{}}` })
	if len(writes) != 2 || strings.Count(string(writes[0].Body), "direction") != 1 {
		t.Errorf("changing one rule wrote %v", writes)
	}
	w.WantEmptyPlan()
}

// Terraform loses the mark on a field when an object becomes a map, and plans an update to put it back.
func TestRulesStoredWithASensitiveFieldOpenInAnApplyWithoutARefresh(t *testing.T) {
	t.Parallel()
	w, env := withRulesAsObjects(t, "sensitive", onlySSH)
	w.Must("apply", "-auto-approve", "-refresh=false")
	w.WantEmptyPlan()
	if writes := env.Writes(); len(writes) > 0 {
		t.Errorf("the upgrade wrote %v", writes)
	}
}

func TestRulesStoredDuringAPauseOpenWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	w, env := withRulesAsObjects(t, "paused", onlySSH)
	acctest.WantText(t, w.WantEmptyPlan(), "ingress tcp 443 from 10.0.0.0/8")
	w.Write("main.tf", strings.Replace(w.Read("main.tf"), "= true", "= false", 1))
	w.Apply()
	if writes := env.Writes(); len(writes) != 1 || !strings.Contains(string(writes[0].Body), "443") {
		t.Errorf("ending the pause wrote %v, want the missing rule", writes)
	}
}

func recordState(s *stage, w *acctest.Workspace) {
	w.Apply()
	claim := claimOf(s.Inspect().Marker)
	state := s.placeholders(true).Replace(strings.ReplaceAll(w.Read("terraform.tfstate"), claim, fixtureClaim))
	if !json.Valid([]byte(state)) {
		s.t.Fatalf("not JSON: %s", state)
	}
	folder := filepath.Join("testdata", "state", *record)
	s.check(os.MkdirAll(folder, 0o750))
	s.check(os.WriteFile(filepath.Join(folder, s.name+".tfstate.json"), []byte(state), 0o600))
}

func (s *stage) placeholders(recording bool) *strings.Replacer {
	return placeholders(s.Arguments(first)+" "+s.ImportID(), recording)
}

// placeholders swaps the text's names that differ from run to run for numbered stand-ins, or back.
func placeholders(text string, recording bool) *strings.Replacer {
	var pairs []string
	for i, name := range generatedName.FindAllString(text, -1) {
		if placeholder := fmt.Sprintf("<name %d>", i); recording {
			pairs = append(pairs, name, placeholder)
		} else {
			pairs = append(pairs, placeholder, name)
		}
	}
	return strings.NewReplacer(pairs...)
}

// generatedName matches a UUID, and what sandboxtest.UniqueName returns.
var generatedName = regexp.MustCompile(`\b([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z]+-[a-z2-7]{8})\b`)
