package provider_test

import (
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// TestPlansTellWhatWillHappen covers what the scenarios cannot see: warnings, and requests.
func TestPlansTellWhatWillHappen(t *testing.T) {
	sandboxtest.Heavy(t)
	t.Parallel()
	forEachSubject(t, stageTests{
		"an object that exists":    planWarnsOfAnExistingObject,
		"an import":                importOnlyReads,
		"a pause":                  pauseIsExplained,
		"a pause mark":             pauseMarkStopsWrites,
		"a paused object is gone":  pausedObjectIsDeleted,
		"use of an absent object":  useCreatesAnAbsentObject,
		"a malformed marker":       malformedMarkerIsRefused,
		"a change of the provider": ownerIsRenamed,
	})
}

func (s *stage) wantNoWrites() {
	s.t.Helper()
	if writes := s.env.Writes(); len(writes) > 0 {
		s.t.Fatalf("want no writes, got %v", writes)
	}
}

func planWarnsOfAnExistingObject(t *testing.T, s *stage) {
	s.Plant(first, "")
	resource := s.direct()
	acctest.WantText(t, resource.Plan(s.Arguments(second)).Errors, "already exists", "will be refused", "import {")
	acctest.WantText(t, resource.Plan(s.Arguments(second), adopt).Warnings, "will be adopted", "fixes these differences")
	resource.Apply(s.Arguments(second), use).OK(t)
	acctest.WantText(t, resource.Plan(s.Arguments(second), use).Did(t, acctest.NoOp).Warnings, "differs from its configuration")
	acctest.WantText(t, resource.Apply(s.Arguments(first), use).Did(t, acctest.Update).Warnings, "changes only the state")
	if drift := resource.Attribute("drift"); drift != "" {
		t.Errorf("drift is %q once the configuration matches", drift)
	}
	if warnings := resource.Destroy().OK(t).Warnings; warnings != "" {
		t.Errorf("leaving an object is what use asks for, and the destroy warns:\n%s", warnings)
	}
	s.wantNoWrites()
}

func importOnlyReads(t *testing.T, s *stage) {
	s.Plant(first, acctest.Owner+".k3v7q2m4xa")
	resource := s.direct()
	acctest.WantText(t, resource.Import("not an/ID?").Errors, "Malformed import ID", `"not an/ID?"`)
	if resource.InState() {
		t.Fatal("a malformed ID reached state")
	}
	resource.Import(s.ImportID()).OK(t)
	if claim, managed := resource.Attribute("claim"), resource.Attribute("managed"); claim != "" || managed != "false" {
		t.Errorf("the import has claim %q and managed %s", claim, managed)
	}
	acctest.WantText(t, resource.Plan(s.Arguments(first)).Did(t, acctest.Update).Warnings, "will be adopted", "and nothing else")
	abandoned := *resource
	acctest.WantText(t, abandoned.Destroy().OK(t).Warnings, "is left in place")
	s.wantNoWrites()

	resource.Apply(s.Arguments(first)).OK(t)
	s.wantHeld(resource, first)
	if resource.Attribute("claim") == "k3v7q2m4xa" {
		t.Error("the adoption copied the claim")
	}
}

func pauseIsExplained(t *testing.T, s *stage) {
	resource := s.applied()
	s.env.ResetRequests()
	resource.Apply(s.Arguments(first), paused).OK(t)
	acctest.WantText(t, resource.Apply(s.Arguments(second), paused).OK(t).Warnings, "changes only the state")
	acctest.WantText(t, resource.Plan(s.Arguments(second), paused).Did(t, acctest.NoOp).Warnings, "left alone", "want")
	acctest.WantText(t, resource.PlanDestroy().Errors, "cannot be destroyed while it is paused")
	acctest.WantText(t, resource.ApplyPlan(t.Context(), resource.ForcedDestroy()).Errors, "cannot be destroyed while it is paused")
	// Stopping an operator is the one write that a pause makes.
	if writes := s.env.Writes(); len(writes) != s.pauseWrites {
		t.Fatalf("want %d writes, got %v", s.pauseWrites, writes)
	}
	s.check(s.holds(first, resource.Attribute("claim")))

	acctest.WantText(t, resource.Apply(s.Arguments(second)).Did(t, acctest.Update).Warnings, "will be changed", "fixes these differences")
	s.wantHeld(resource, second)
}

func pauseMarkStopsWrites(t *testing.T, s *stage) {
	resource := s.applied()
	update, destroy := resource.Plan(s.Arguments(second)), resource.PlanDestroy()
	s.Fill(second)
	s.SetPauseMark(true)
	marked := s.Inspect()

	earlier := *resource
	acctest.WantText(t, earlier.ApplyPlan(t.Context(), update).OK(t).Warnings, "is paused by a mark")
	acctest.WantText(t, earlier.ApplyPlan(t.Context(), destroy).Errors, "reconcile_paused", "cannot be destroyed")
	acctest.WantText(t, resource.Apply(s.Arguments(first)).Did(t, acctest.NoOp).Warnings, "is paused by a mark", "differs")
	acctest.WantText(t, resource.PlanDestroy().Errors, "reconcile_paused", "cannot be destroyed")
	s.check(s.is(marked))

	s.SetPauseMark(false)
	resource.Apply(s.Arguments(first)).Did(t, acctest.Update)
	s.wantHeld(resource, first)
}

func pausedObjectIsDeleted(t *testing.T, s *stage) {
	resource := s.applied()
	arguments := s.Arguments(first)
	resource.Apply(arguments, paused).OK(t)
	s.Remove()
	resource.Apply(arguments, paused).Did(t, acctest.NoOp)
	if resource.Attribute("drift") == "" {
		t.Error("the deletion is not in drift")
	}
	s.check(s.gone())
	resource.Apply(s.Arguments(first)).OK(t)
	s.wantHeld(resource, first)
}

func useCreatesAnAbsentObject(t *testing.T, s *stage) {
	resource := s.applied(use)
	s.wantHeld(resource, first, use)
	resource.Destroy().OK(t)
	s.check(s.gone())
}

func malformedMarkerIsRefused(t *testing.T, s *stage) {
	resource := s.applied(adopt)
	s.SetMarker("Not.A.Marker")
	s.env.ResetRequests()
	acctest.WantText(t, resource.Plan(s.Arguments(first), adopt).Errors, "has a malformed marker", "will be refused", `"Not.A.Marker"`, use, "removed block")
	acctest.WantText(t, resource.Destroy().OK(t).Warnings, "is left in place")
	s.wantNoWrites()
}

func ownerIsRenamed(t *testing.T, s *stage) {
	resource := acctest.NewDirect(t, acctest.SettingsFor(s.env, "old-name"), s.typeName)
	resource.Apply(s.Arguments(first)).OK(t)
	old := claimOf(s.Inspect().Marker)
	s.takingOverFrom("old-name")
	resource.Settings = s.settings
	acctest.WantText(t, resource.Apply(s.Arguments(first)).Did(t, acctest.Update).Warnings, "will be adopted", `"old-name"`)
	s.wantHeld(resource, first)
	if resource.Attribute("claim") == old {
		t.Error("the adoption kept the old claim")
	}
}
