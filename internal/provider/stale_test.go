package provider_test

import (
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

func TestAnApplyDoesWhatItsPlanShowedOrStops(t *testing.T) {
	t.Parallel()
	forEachSubject(t, stageTests{
		"an edit by hand after the plan stays": func(t *testing.T, s *stage) {
			resource := s.applied()
			plan := resource.Plan(s.Arguments(first), detach)
			s.Fill(second)
			edited := s.Inspect()
			acctest.WantText(t, resource.ApplyPlan(t.Context(), plan).Errors, "has changed since the plan", "Plan again")
			s.check(s.is(edited))
			resource.Apply(s.Arguments(first), detach).Did(t, acctest.Update)
			s.wantHeld(resource, first, detach)
		},
		"an object that appears after the plan is not overwritten": func(t *testing.T, s *stage) {
			resource := s.direct()
			plan := resource.Plan(s.Arguments(second), adopt)
			s.Plant(first, "")
			planted := s.Inspect()
			acctest.WantText(t, resource.ApplyPlan(t.Context(), plan).Errors, "inconsistent final plan")
			s.check(s.is(planted))
			if plan = resource.Plan(s.Arguments(second), adopt); plan.Overwrites() == "" {
				t.Error("the plan does not show what the adoption overwrites")
			}
			resource.ApplyPlan(t.Context(), plan).OK(t)
			s.wantHeld(resource, second, adopt)
		},
		"an object that has lost only its marker is destroyed": func(t *testing.T, s *stage) {
			resource := s.applied()
			s.SetMarker("")
			if shared, ok := s.Object.(acctest.SharedMarks); ok {
				acctest.WantText(t, resource.Destroy().Errors, "none is deleted", acctest.RestoredTag)
				s.check(s.holds(first, resource.Attribute("claim")))
				shared.AllowDeletes()
			}
			resource.Destroy().Did(t, acctest.Delete)
			s.check(s.gone())
		},
	})
}
