package provider_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

var record = flag.String("record-state", "", "write state files for a new stored format into this folder of testdata/state")

// fixtureClaim stands for the claim in every recorded state file.
const fixtureClaim = "k3v7q2m4xa"

// TestStateOfEveryReleaseOpensWithAnEmptyPlan opens state files that the real CLI wrote. A fixture is
// never edited or recorded again: a new format gets a new folder.
func TestStateOfEveryReleaseOpensWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	forEachSubject(t, map[string]func(*testing.T, *stage){"opens": func(t *testing.T, s *stage) {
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

// placeholders swaps the names that differ from run to run for numbered stand-ins, or back.
func (s *stage) placeholders(recording bool) *strings.Replacer {
	var pairs []string
	for i, name := range generatedName.FindAllString(s.Arguments(first)+" "+s.ImportID(), -1) {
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
