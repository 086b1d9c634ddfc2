package inventory

import (
	"slices"
	"testing"
)

func TestWhatCountsAsAnOrphan(t *testing.T) {
	t.Parallel()
	var (
		group     = object{typeName: "group", id: "1f2e", claim: "aaa"}
		itsRules  = object{typeName: "rules", id: "1f2e", claim: "bbb"}
		records   = object{typeName: "records", id: "/zones/Corp/records", claim: "ccc"}
		itsSet    = object{typeName: "set", id: "/zones/corp/A/api", claim: "ccc"}
		copied    = object{typeName: "group", id: "9c8d", claim: "aaa"}
		handMade  = object{typeName: "set", id: "/zones/corp/A/db"}
		handMade2 = object{typeName: "group", id: "5a6b"}
	)
	for name, c := range map[string]struct {
		objects, want []object
		ids, claims   []string
	}{
		"everything, when nothing is known": {objects: []object{group, handMade}, want: []object{group, handMade}},
		"an ID in any case":                 {objects: []object{records}, ids: []string{"/ZONES/corp/records"}},
		"an ID covers all that have it":     {objects: []object{group, itsRules}, ids: []string{"1f2e"}},
		"a claim tells them apart":          {objects: []object{group, itsRules}, claims: []string{"aaa"}, want: []object{itsRules}},
		"what a known resource wrote":       {objects: []object{records, itsSet}, ids: []string{records.id}},
		"what an unknown resource wrote":    {objects: []object{records, itsSet}, want: []object{records, itsSet}},
		"a copy of a known object":          {objects: []object{group, copied}, ids: []string{"1f2e"}, want: []object{copied}},
		"markers without a claim":           {objects: []object{handMade, handMade2}, ids: []string{"5a6b"}, want: []object{handMade}},
	} {
		if got := orphans(c.objects, c.ids, c.claims); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
