package kubernetes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/drfleet"
	"terraform-provider-reconcile/internal/kube/drplacement"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

func drillOn(cluster acctest.DRCluster) string {
	return fmt.Sprintf("test_failover_cluster = %q", cluster.Name)
}

// isOutOfDrill checks that nothing on the hub speaks of one.
func (s *site) isOutOfDrill() {
	s.t.Helper()
	equal(s.t, "what is left of the drill", s.Field("spec", "dryRun")+s.Field("metadata", "annotations", drillNote), "")
}

// Ramen reverts only to the action with which it last placed the application, which the last two no longer have.
func TestADrillIsRevertedToWhateverCameBefore(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		// before is the configurations up to the drill, and phase what the last one gives.
		before func(*site) []string
		phase  string
	}{
		"no move":    {func(s *site) []string { return []string{s.arguments(s.west)} }, "Deployed"},
		"a failover": {func(s *site) []string { return []string{s.arguments(s.east), s.failedOver()} }, "FailedOver"},
		"a relocation": {func(s *site) []string {
			return []string{s.arguments(s.east), s.arguments(s.west) + "\n" + relocate}
		}, "Relocated"},
		"a failover whose action was removed": {func(s *site) []string { return []string{s.arguments(s.east), s.failedOver(), s.arguments(s.west)} }, "Deployed"},
		"a create with a failover":            {func(s *site) []string { return []string{s.failedOver()} }, "FailedOver"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, config := newSite(t, "5m"), ""
			for _, config = range row.before(s) {
				s.resource.Apply(config).OK(t)
				s.awaitRest()
			}
			mentions(t, s.resource.Apply(config, drillOn(s.east)).Did(t, acctest.Update).Warnings, "will start a drill on "+s.east.Name)
			s.isAt("FailedOver, TestingFailover", s.west)
			again := s.resource.Apply(config, drillOn(s.east)).Did(t, acctest.NoOp)
			equal(t, "warnings, drift and ready", again.Warnings+s.resource.Attribute("drift")+s.resource.Attribute("ready"), "true")
			equal(t, "current_cluster", s.resource.Attribute("current_cluster"), s.west.Name)

			mentions(t, s.resource.Apply(config).Did(t, acctest.Update).Warnings, "will end its drill", "thrown away")
			s.isOutOfDrill()
			s.awaitRest()
			s.isAt(row.phase+", Completed", s.west)
			s.resource.Apply(config).Did(t, acctest.NoOp)
		})
	}
}

func (s *site) failedOver() string { return s.arguments(s.east) + "\n" + failoverTo(s.west.Name) }

func (s *site) awaitRest() {
	s.t.Helper()
	s.Await(func(control *kube.Object) bool {
		return acctest.Holds("Protected")(control) && acctest.Holds("PeerReady")(control) && strings.Contains(s.Step(), "Completed")
	})
}

func TestADisasterDuringADrillPromotesIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.resource.Apply(s.arguments(s.east), drillOn(s.west)).Did(t, acctest.Create)
	s.isAt("FailedOver, TestingFailover", s.east)
	s.east.SetDown(true)
	refused(t, s.env, s.resource, applying(s.arguments(s.east)), "would stop the only copy", fmt.Sprintf("failover_cluster = %q", s.west.Name))

	promoted := []string{s.failedOver(), drillOn(s.west)}
	mentions(t, s.resource.Apply(promoted...).Did(t, acctest.Update).Warnings, "promotes its drill", "before the drill is lost")
	s.isAt("FailedOver, Cleaning Up", s.west)
	s.isOutOfDrill()
	equal(t, "warnings and drift", s.resource.Apply(promoted...).Did(t, acctest.NoOp).Warnings+s.resource.Attribute("drift"), "")

	// The line that is left over starts no drill after a fail back.
	s.east.SetDown(false)
	mentions(t, s.resource.Apply(s.arguments(s.east), relocate, drillOn(s.west)).Did(t, acctest.Update).Warnings, "is no longer in its drill")
	s.isAt("Relocated, Completed", s.east)
	s.isOutOfDrill()
}

func TestADrillByHandIsCalledOneAndHidesNoFailover(t *testing.T) {
	t.Parallel()
	for _, ended := range []bool{true, false} {
		t.Run(fmt.Sprint("ended=", ended), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "5m")
			s.protect()
			s.drillByHand(s.west)
			warnings := s.resource.Apply(s.arguments(s.east), `labels = { a = "b" }`).Did(t, acctest.Update).Warnings
			mentions(t, warnings, "is in a drill that was started outside Terraform", drillOn(s.west))
			equal(t, "it is called a move", strings.Contains(warnings, "was moved"), false)
			s.isAt("FailedOver, TestingFailover", s.east)
			if ended {
				s.resource.Apply(s.arguments(s.east), drillOn(s.west)).Did(t, acctest.Update)
				s.resource.Apply(s.arguments(s.east)).Did(t, acctest.Update)
				s.isAt("Deployed, Completed", s.east)
			}
			s.east.SetDown(true)
			mentions(t, s.resource.Apply(s.failedOver()).Did(t, acctest.Update).Warnings, "will fail over")
			s.isAt("FailedOver, Cleaning Up", s.west)
			s.isOutOfDrill()
		})
	}
}

func TestNoEditPromotesADrillByAccident(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	home, drill := s.arguments(s.east), drillOn(s.west)
	leftOver := fmt.Sprintf("failover_cluster = %q", s.west.Name)
	s.protect()
	// That is how Ramen spells a drill.
	refused(t, s.env, s.resource, applying(s.failedOver(), drill), "would really move it", "remove test_failover_cluster")
	refused(t, s.env, s.resource, applying(s.failedOver(), drillOn(s.east)), "in the same apply as a move")
	refused(t, s.env, s.resource, applying(home, drillOn(s.east)), drill)
	refused(t, s.env, s.resource, applying(home, `test_failover_cluster = "north"`), "test_failover_cluster is north")

	s.resource.Apply(home, drill).Did(t, acctest.Update)
	generation := s.Get().GetGeneration()
	for _, edit := range []string{leftOver, relocate, failoverTo(s.east.Name), `labels = { a = "b" }`} {
		s.resource.Apply(home, drill, edit).Did(t, acctest.Update)
	}
	equal(t, "generation", s.Get().GetGeneration(), generation)
	refused(t, s.env, s.resource, applying(s.arguments(s.west), relocate), "Only a failover can interrupt a drill")
	refused(t, s.env, s.resource, applying(s.arguments(s.west)), "Only a failover can interrupt a drill")
	refused(t, s.env, s.resource, destroying, "End the drill")

	s.resource.Apply(home, drill, `on_destroy = "detach"`).OK(t)
	s.resource.Destroy().OK(t)
	s.resource.Import(s.ImportID()).OK(t)
	equal(t, "the imported move", s.resource.Attribute("action")+s.resource.Attribute("test_failover_cluster"), s.west.Name)
	refused(t, s.env, s.resource, applying(s.failedOver(), drill), "would really move it")
	s.resource.Apply(home, drill, leftOver).Did(t, acctest.Update)
	s.isAt("FailedOver, TestingFailover", s.east)
	s.resource.Apply(home, leftOver).Did(t, acctest.Update)
	s.isAt("Deployed, Completed", s.east)
}

func TestADrillThatCannotWorkIsRefused(t *testing.T) {
	t.Parallel()
	metro := newSite(t, "")
	drilling := func(s *site) planner { return applying(s.arguments(s.east), drillOn(s.west)) }
	refused(t, metro.env, metro.resource, drilling(metro), "share storage")

	s := newSite(t, "5m")
	s.protect()
	s.west.SetDown(true)
	refused(t, s.env, s.resource, drilling(s), s.west.Name+" does not answer")
	s.west.SetDown(false)
	s.breakReplication()
	refused(t, s.env, s.resource, drilling(s), "protected and at rest", "Protected is False")
}

func (s *site) breakReplication() {
	s.t.Helper()
	s.east.Simulate(standin.LagLabel, "720h")
	s.Await(func(control *kube.Object) bool { return !acctest.Holds("Protected")(control) })
}

func TestADrillThatIsKilledHalfWayIsFinishedOrReverted(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	home, drill := s.arguments(s.east), drillOn(s.west)
	s.killedAt(http.MethodPost, home, drill)
	s.isAt("FailedOver, TestingFailover", s.east)
	s.killedAt(http.MethodPatch, home)
	s.isAt("Deployed, Completed", s.east)
	s.awaitRest()

	s.west.Simulate(standin.RestoreLabel, "1h")
	s.kill(http.MethodPatch, home, drill)
	s.AwaitStep("FailedOver", "WaitForReadiness")
	s.resource.Apply(home).Did(t, acctest.Update)
	s.isAt("Deployed, Completed", s.east)
	s.isOutOfDrill()
	s.west.Simulate(standin.RestoreLabel, "")
	s.awaitRest()

	s.killedAt(http.MethodPatch, home, drill)
	s.killedAt(http.MethodPatch, s.failedOver())
	mentions(t, s.Step(), "FailedOver", s.west.Name)
	s.isOutOfDrill()
}

func TestADrillThatNeverBeganHoldsUpNoRelocation(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.joinGroup(s.Beside("other"))
	order := func() {
		t.Helper()
		mentions(t, s.resource.Apply(s.arguments(s.east), drillOn(s.west)).Did(t, acctest.Update).Warnings, "waits for the rest of its volume group")
	}
	done := func(found *kube.Object) bool {
		control, err := drplacement.Read(found, nil)
		return err == nil && control.Done()
	}
	order()
	s.resource.Apply(s.arguments(s.east)).Did(t, acctest.Update)
	s.isAt("Deployed, Completed", s.east)
	s.isOutOfDrill()
	order()
	s.resource.Apply(s.arguments(s.east), "wait = false").Did(t, acctest.Update)
	s.isOutOfDrill()
	s.Await(done)

	// Ramen keeps its note for good, so no advice to wait would help.
	order()
	s.Patch(`{spec: {action: null, failoverCluster: null, dryRun: null}}`)
	s.Await(done)
	equal(t, "Ramen's note", s.Field("metadata", "annotations", drillNote), `"true"`)
	s.resource.Destroy().OK(t)
}

func TestANewAddressDuringADrillByHandHasAWayOut(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	w := acctest.NewWorkspace(t, s.env)
	w.Init(acctest.ResourceBlock(controlType, "old", s.arguments(s.east)))
	w.Apply()
	s.drillByHand(s.west)
	renamed := acctest.ResourceBlock(controlType, "new", s.arguments(s.east))
	w.Write("main.tf", renamed)
	mentions(t, w.Fails("plan"), "moved block")
	mentions(t, w.Fails("plan", "-destroy"), "apply "+drillOn(s.west))

	w.Write("main.tf", renamed, fmt.Sprintf("moved {\nfrom = %s.old\nto = %[1]s.new\n}", controlType))
	w.Apply()
	s.isAt("FailedOver, TestingFailover", s.east)
}

func TestTheEndOfADrillDoesNotWaitForItsClusterThatIsDown(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.resource.Apply(s.arguments(s.east), drillOn(s.west)).Did(t, acctest.Create)
	s.west.SetDown(true)
	mentions(t, s.resource.Apply(s.arguments(s.east)).Did(t, acctest.Update).Warnings, "cannot finish ending its drill", s.west.Name+" does not answer")
	equal(t, "ready", s.resource.Attribute("ready"), "false")
	fleet := drfleet.New(connect(s.env.Kubernetes.KubernetesAccess), drfleet.Filter{Policy: s.Policy.Name})
	failsWith(t, fleet.Await(t.Context()), s.west.Name+" does not answer")
	s.west.SetDown(false)
	s.awaitRest()
	s.resource.Apply(s.arguments(s.east)).OK(t)
	s.isOutOfDrill()
}
