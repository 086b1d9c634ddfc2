package kubernetes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

const mayBeAbandoned = "may be one that has lost its control"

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
		refused(t, s.env, s.resource, applying(lines...), mayBeAbandoned, "Placement shop keeps an application on "+s.east.Name, "drpc-name-")
	}
	for _, lines := range [][]string{{renamed(s.arguments(s.east))}, {s.arguments(s.east), named}} {
		refused(t, s.env, s.resource, applying(lines...), mayBeAbandoned, "that namespace and name, no placement")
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

func TestAControlThatWasLostGetsNoSecondPrimaryUnderANewName(t *testing.T) {
	t.Parallel()
	s := newSiteWithLostControl(t)
	takeUp := fmt.Sprintf(`action = "Failover" and failover_cluster = %q`, s.west.Name)
	smaller := direct(t, s.env, "dr_placement_control")
	smaller.Settings = s.withoutListOfPlacements()
	for _, resource := range []*acctest.Direct{s.resource, smaller} {
		refused(t, s.env, resource, applying(renamed(s.arguments(s.east))), mayBeAbandoned, takeUp)
	}
	refused(t, s.env, s.resource, applying(s.arguments(s.east)), "Protect it with "+takeUp, "if that is a drill's copy")
	s.west.SetDown(true)
	refused(t, s.env, s.resource, applying(s.failedOver()), "if it is lost", fmt.Sprintf("failover_cluster = %q", s.east.Name))
}

func TestAFailoverTakesUpALostControlsApplicationWhereItRuns(t *testing.T) {
	t.Parallel()
	for _, last := range []string{"Deployed", "Relocated"} {
		t.Run(last, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "5m")
			s.resource.Apply(s.arguments(s.west), map[string]string{"Relocated": relocate}[last]).Did(t, acctest.Create)
			s.AwaitStep(last, "Completed")
			s.Lose()
			s.resource.Apply(s.failedOver()).Did(t, acctest.Create)
			equal(t, "its cluster", s.resource.Attribute("current_cluster"), s.west.Name)
			s.resource.Apply(s.arguments(s.east), relocate).Did(t, acctest.Update)
			s.isAt("Relocated, Completed", s.east)
		})
	}
}

func TestAnApplicationWithoutReplicasIsNotFailedOver(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.failToReplace(s.selecting("web"))
	s.east.SetDown(true)
	const selector = "cluster.open-cluster-management.io/placement=shop"
	advice := []string{"would start without its data", "keeps no replica", "start it empty on " + s.west.Name, "--selector " + selector}
	refused(t, s.env, s.resource, applying(s.failedOver()), advice...)
	refused(t, s.env, s.resource, applying(s.arguments(s.west)), advice...)
	// Now it looks like one that was never protected.
	s.forgetControl()
	refused(t, s.env, s.resource, applying(s.failedOver()), advice...)

	decisions := schema.GroupVersionResource{Group: "cluster.open-cluster-management.io", Version: "v1beta1", Resource: "placementdecisions"}
	must(t, s.env.Kubernetes.Client.Resource(decisions).Namespace(s.Namespace).
		DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: selector}))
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
	advice := []string{mayBeAbandoned, "lost its DRPlacementControl " + old.ImportID(), `no placement, preferred_cluster = "` + s.east.Name}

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
			refused(t, s.env, s.resource, applying(s.arguments(s.west)), mayBeAbandoned, "Placement other keeps an application on "+s.east.Name, named)
			refused(t, s.env, s.resource, applying(s.arguments(s.east)), mayBeAbandoned, named)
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
	acctest.WantText(t, w.Fails("plan"), mayBeAbandoned, "RECONCILE_STRICT=false")
	w.Env = append(w.Env, "RECONCILE_STRICT=false")
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), mayBeAbandoned)
	s.isAt("FailedOver, Cleaning Up", s.west)
}
