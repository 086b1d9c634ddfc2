package kubernetes_test

import (
	"net/http"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

const withoutData = "would start without its data"

func TestAPlacementThatHasLostItsControlIsNotLeftBehind(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	named := s.otherPlacement()
	allow := s.deny("drplacementcontrols")
	mentions(t, s.resource.Apply(s.arguments(s.east), named).Errors, "nothing protects the application", "kubectl delete placement shop --namespace "+s.Namespace)
	allow()

	west := s.arguments(s.west)
	for _, lines := range [][]string{{renamed(west)}, {west, named}} {
		refused(t, s.env, s.resource, applying(lines...), withoutData, "Placement shop keeps an application on "+s.east.Name, "drpc-name-")
	}
	for _, lines := range [][]string{{renamed(s.arguments(s.east))}, {s.arguments(s.east), named}} {
		refused(t, s.env, s.resource, applying(lines...), "would lose its Placement", "that namespace and name, no placement")
	}
	s.forgetControl()
	s.resource.Apply(renamed(s.arguments(s.east)), `placement = "shop"`).Did(t, acctest.Create)
	s.resource.Destroy().OK(t)
	mentions(t, s.resource.Plan(west, named).Errors, s.Namespace+"/web", `that namespace and name, placement = "shop"`)
	s.forgetControl()
	s.resource.Apply(renamed(west)).Did(t, acctest.Create)
}

func (s *site) forgetControl() {
	s.t.Helper()
	s.Placement.Patch(`{metadata: {annotations: {drplacementcontrol.ramendr.openshift.io/drpc-name: null}}}`)
}

func TestAFailedReplacementHasNothingToFailOverTo(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.failToReplace(s.selecting("web"))
	s.east.SetDown(true)
	for _, arguments := range []string{s.failedOver(), s.arguments(s.west)} {
		refused(t, s.env, s.resource, applying(arguments), withoutData, "its replicas went with", "To start it empty on "+s.west.Name, "drpc-name-")
	}
	s.forgetControl()
	s.resource.Plan(s.failedOver()).Did(t, acctest.Create)
}

func TestTwoFailedReplacementsInANamespaceAreFinishedInEitherOrder(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	neighbour := *s
	neighbour.Application, neighbour.resource = s.Beside("web"), direct(t, s.env, "dr_placement_control")
	s.protect()
	neighbour.resource.Apply(neighbour.selecting("web")).Did(t, acctest.Create)
	s.Patch(othersFields)
	s.failToReplace(s.selecting("db"))
	neighbour.failToReplace(neighbour.selecting("cache"))
	neighbour.resource.Apply(neighbour.selecting("cache")).Did(t, acctest.Create)
	s.resource.Apply(s.selecting("db")).Did(t, acctest.Create)
	s.hasOthersFields("after its neighbour")
}

func TestAFailedReplacementStaysOnItsClusterInAnotherNamespaceOrPolicy(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.failToReplace(s.selecting("web"))
	old, north := s.Application, s.hub.Cluster("north", "north")
	advice := []string{withoutData, "lost its DRPlacementControl " + old.ImportID(), `no placement, preferred_cluster = "` + s.east.Name}

	s.Policy = s.hub.Policy("far", s.west, north).Validated("5m")
	refused(t, s.env, s.resource, applying(renamed(s.arguments(north))), advice...)
	smaller := *s.resource
	smaller.Settings = s.withoutListOfPlacements()
	mentions(t, smaller.Plan(renamed(s.arguments(north))).Errors, advice...)

	s.Application = s.hub.Application("argo", old.Policy)
	refused(t, s.env, s.resource, applying(s.arguments(s.west)), advice...)
	refused(t, s.env, s.resource, applying(s.arguments(s.west), s.otherPlacement()), advice...)
	s.Placement.Create(`{metadata: {annotations: {%s}}, spec: {}}`, acctest.NoScheduling)
	refused(t, s.env, s.resource, applying(renamed(s.arguments(s.west)), `placement = "shop"`), advice...)

	// One is where the application runs, and the other has nothing in common with it.
	s.resource.Plan(s.arguments(s.east), `placement = "shop"`).OK(t)
	s.resource.Plan(renamed(s.arguments(s.west))).OK(t)
}

func TestSavedFieldsAreNotForgottenUnderAnotherPolicy(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.Patch(othersFields)
	s.failToReplace(s.selecting("web"))
	s.Policy = s.hub.Policy("far", s.west, s.hub.Cluster("north", "north")).Validated("5m")
	refused(t, s.env, s.resource, applying(renamed(s.arguments(s.west))), "may lack the settings of a replaced control", "the label team")
}

func TestAFailedReplacementStaysWithThePlacementThatItWasGiven(t *testing.T) {
	t.Parallel()
	for left, fields := range map[string]string{"saved fields": othersFields, "no other fields": "{}"} {
		t.Run(left, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "5m")
			named := s.otherPlacement()
			s.resource.Apply(s.arguments(s.east), named).Did(t, acctest.Create)
			s.Patch("%s", fields)
			s.failToReplace(s.selecting("web") + "\n" + named)
			refused(t, s.env, s.resource, applying(s.arguments(s.west)), withoutData, "Placement other keeps an application on "+s.east.Name, named)
			refused(t, s.env, s.resource, applying(s.arguments(s.east)), "would lose its Placement", named)
			s.resource.Apply(s.arguments(s.east), named).Did(t, acctest.Create)
			s.isAt("Deployed, Completed", s.east)
		})
	}
}

func TestAnApplicationThatIsNoLongerProtectedHoldsUpNoNeighbour(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.resource.Apply(s.arguments(s.east), s.otherPlacement()).Did(t, acctest.Create)
	s.resource.Destroy().OK(t)
	s.resource.Plan(renamed(s.arguments(s.west))).OK(t)
}

func TestAReplacementThatHasMadeItsControlDoesNotSayThatItIsGone(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	named := s.otherPlacement()
	s.env.Intercept(proxy.On(http.MethodDelete, "placements/shop", proxy.Status(http.StatusForbidden)))
	failure := s.resource.Apply(s.arguments(s.east), named).Errors
	mentions(t, failure, "deleting its Placement")
	equal(t, "it calls the application unprotected in\n"+failure, strings.Contains(failure, "nothing protects"), false)
	equal(t, "the new control's Placement", s.Field("spec", "placementRef", "name"), `"other"`)
}

func TestARefusedNewControlHoldsUpNoFailover(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.failToReplace(s.selecting("web"))
	newcomer := acctest.ResourceBlock(controlType, "web", renamed(s.arguments(s.west)))
	s.Application = s.hub.Application("billing", s.Policy)
	w := acctest.NewWorkspace(t, s.env)
	w.Init(acctest.ResourceBlock(controlType, "billing", s.arguments(s.east)))
	w.Apply()

	s.east.SetDown(true)
	w.Write("main.tf", newcomer, acctest.ResourceBlock(controlType, "billing", s.failedOver()))
	acctest.WantText(t, w.Fails("plan"), withoutData, "RECONCILE_STRICT=false")
	w.Env = append(w.Env, "RECONCILE_STRICT=false")
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), withoutData)
	s.isAt("FailedOver, Cleaning Up", s.west)
}
