package securitygroup_test

import (
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

func TestASetThatIsNotExclusiveListsInDriftTheRulesThatNobodyHolds(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a, b := f.team("a"), f.team("b")
	wantDrift := func(want string, ports ...int) {
		t.Helper()
		if warnings := a.apply(t, ports...).Did(t, acctest.NoOp).Warnings; a.Attribute("drift") != want || warnings != "" {
			t.Errorf("drift is %q, want %q, and the plan says %q", a.Attribute("drift"), want, warnings)
		}
	}
	a.apply(t, 80)
	b.apply(t, 443)
	wantDrift("", 80)

	f.neutron.AddRules(f.id, acctest.TCP(22, "10.0.0.0/8"))
	ssh := "rule that no set holds: is " + port(22) + ", want none"
	wantDrift(ssh, 80)
	a.apply(t, 81)
	wantDrift(ssh, 81)
	f.wantPorts(t, 22, 81, 443)

	b.apply(t, 22, 443)
	wantDrift("", 81)
}

func TestTwoSetsOfOneRunAgreeOnDrift(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	w := acctest.NewWorkspace(t, f.env)
	config := func(a, b int) string {
		return acctest.ResourceBlock(rulesType, "a", lines(f.id, port(a)), named("a")) +
			acctest.ResourceBlock(rulesType, "b", lines(f.id, port(b)), named("b"))
	}
	f.neutron.AddRules(f.id, acctest.TCP(22, "10.0.0.0/8"))
	w.Init(config(80, 443))
	w.Apply()
	// One set takes hold of the rule that was added by hand, and then lets go of it, as the other changes.
	for i, step := range []struct{ b, drifts int }{{22, 0}, {443, 2}} {
		w.Write("main.tf", config(81+i, step.b))
		w.Apply()
		w.WantEmptyPlan()
		w.Apply()
		if state := w.Must("show"); strings.Count(state, "rule that no set holds") != step.drifts {
			t.Errorf("want %d lines of drift in:\n%s", step.drifts, state)
		}
	}
	f.wantPorts(t, 22, 82, 443)
}
