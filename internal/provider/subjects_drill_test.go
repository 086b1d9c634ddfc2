package provider_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/soak"
)

// drillSubject is a control with a drill and with wait = false. It takes only some rows of the shared tests: a control
// in a drill cannot be destroyed, a drill by hand is never repaired, and an apply that does not wait leaves ready false.
var drillSubject = subject{name: "dr_placement_control", backend: sandboxtest.Kubernetes, object: acctest.NewDRDrill}

func withDrill(t *testing.T, tests stageTests) {
	t.Helper()
	forEachOf(t, []subject{drillSubject}, tests)
}

var drillScenarios = stageTests{
	"start, revert and destroy": startRevertDestroy,
	"each value of if_exists":   eachValueOfIfExists,
}

func startRevertDestroy(t *testing.T, s *stage) {
	defer s.plantBystanders()()
	var made acctest.Snapshot
	s.run(t, s.gone,
		resource.TestStep{Config: s.config(second), Check: s.held(second, func() error { made = s.Inspect(); return nil })},
		resource.TestStep{Config: s.config(first), ConfigPlanChecks: s.plans(plancheck.ResourceActionUpdate), Check: s.held(first, s.bornAs(&made))},
		resource.TestStep{Config: s.settings.Block(), ExpectError: acctest.Says("is in a drill", "removing test_failover_cluster")},
		resource.TestStep{Config: s.config(second), ConfigPlanChecks: s.plans(plancheck.ResourceActionUpdate), Check: s.held(second, s.bornAs(&made))},
	)
}

// atRestWith starts a journey once Ramen has carried out an apply of one content.
func atRestWith(content acctest.Content) func(*stage) *acctest.Direct {
	return func(s *stage) *acctest.Direct {
		resource := s.direct()
		resource.Apply(s.Arguments(content)).Did(s.t, acctest.Create)
		s.check(s.holds(content, resource.Attribute("claim")))
		return resource
	}
}

func drillSweeps() stageTests {
	sweeps := stageTests{
		"start a drill":  journey{content: first, start: atRestWith(second)}.sweep,
		"revert a drill": journey{content: second, start: atRestWith(first)}.sweep,
	}
	if soak.On() {
		sweeps["create with a drill"] = journey{content: first, start: (*stage).direct}.sweep
		sweeps["destroy"] = journey{start: atRestWith(second)}.sweep
	}
	return sweeps
}

var drillFaults = stageTests{
	"one request in five fails":            oneInFiveFails,
	"a create that timed out is corrected": timedOutCreateIsCorrected,
	"an interrupted create is in state":    interruptedCreateIsInState,
}

// drill is the model test's walk: a start and a revert that are cut short, with a destroy in between.
func (w *walk) drill(m *team) {
	control := w.declared(m, drillSubject)
	cutShort := func(content acctest.Content, cut cutKind) {
		m.config.edit(control).content = content
		w.run(m, run{cut: cut})
		w.run(m, run{})
	}
	m.config.edit(control).content = second
	w.run(m, run{})
	cutShort(first, cutKill)
	w.run(m, run{destroy: true, refuses: foreseen(control)})
	cutShort(second, cutInterrupt)
	w.run(m, run{destroy: true})
}
