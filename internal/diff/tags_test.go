package diff_test

import (
	"fmt"
	"maps"
	"testing"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/mark"
)

func TestTagsRemoveOnlyWhatWasDeclared(t *testing.T) {
	tags := diff.Tags{Field: "tags", FoldKeys: true, Reserved: mark.Reserved}
	live := map[string]string{"Team": "a", "Cost": "1", "theirs": "x", mark.OwnerKey: "us.mine"}
	want := map[string]string{"team": "b", "new": ""}
	declared := tags.Declares(map[string]string{"TEAM": "a", "cost": "1"})

	const changes = `[tags.new: missing, want "" tags.team: is "a", want "b" tags.Cost: is "1", want none]`
	if got := fmt.Sprint(tags.Diff(want, live, declared)); got != changes {
		t.Errorf("Diff = %s, want %s", got, changes)
	}
	merged := tags.Merge(want, live, declared)
	if !maps.Equal(merged, map[string]string{"Team": "b", "new": "", "theirs": "x", mark.OwnerKey: "us.mine"}) {
		t.Errorf("Merge = %v", merged)
	}
	if left := tags.Diff(want, merged, declared); len(left) > 0 {
		t.Errorf("after Merge, Diff = %v", left)
	}
}

func TestOthersTagsShowOnlyAfterAnImport(t *testing.T) {
	tags := diff.Tags{Field: "tags", FoldKeys: true, Reserved: mark.Reserved}
	live := map[string]string{"Team": "a", "theirs": "x", "Reconcile_Owner": "us", mark.PauseKey: ""}
	if got := tags.Visible(map[string]string{"team": "b"}, live, nil, false); !maps.Equal(got, map[string]string{"team": "a"}) {
		t.Errorf("after an apply: %v", got)
	}
	if got := tags.Visible(nil, live, nil, true); !maps.Equal(got, map[string]string{"Team": "a", "theirs": "x"}) {
		t.Errorf("after an import: %v", got)
	}
}

func TestLabelKeysKeepTheirCase(t *testing.T) {
	changes := diff.Tags{Field: "labels"}.Diff(map[string]string{"team": "a"}, map[string]string{"Team": "a"}, nil)
	if len(changes) != 1 || changes[0].Overwrites {
		t.Errorf("Diff = %v, want one addition", changes)
	}
}
