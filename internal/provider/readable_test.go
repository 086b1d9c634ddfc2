package provider_test

import (
	"slices"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

func TestAPlanShowsNothingNeedless(t *testing.T) {
	t.Parallel()
	// What the edit from the first content to the second has an operator do.
	operated := map[string][]string{
		"dr_policy":            {"ready", "status"},
		"dr_cluster":           {"phase", "ready", "status"},
		"dr_placement_control": {"last_sync_time", "peer_ready", "phase", "progression", "protected", "ready", "status"},
		"aso_resource":         {"object_status", "ready", "status"},
	}
	forEachSubject(t, stageTests{"in an update or a destroy": func(t *testing.T, s *stage) {
		d := s.direct()
		update := func(want []string, lines ...string) {
			t.Helper()
			plan := d.Plan(lines...)
			if !slices.Equal(plan.Unknown, want) {
				t.Errorf("%v are known after apply, want %v", plan.Unknown, want)
			}
			d.ApplyPlan(t.Context(), plan).Did(t, acctest.Update)
		}
		d.Apply(s.Arguments(first)).OK(t)
		update(nil, s.Arguments(first), detach)
		update(operated[s.name], s.Arguments(second))
		if warnings := d.Destroy().OK(t).Warnings; warnings != "" {
			t.Errorf("a clean destroy warns:\n%s", warnings)
		}
		s.check(s.gone())
	}})
}
