package kubernetes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/drplacement"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

func (s *site) failOverByHand() {
	s.t.Helper()
	s.Patch(`{spec: {action: Failover, failoverCluster: %s}}`, s.west.Name)
	s.AwaitStep("FailedOver", "Completed")
}

// newSiteWithLostControl has an application that was failed over by hand, and whose control then went unfinalized.
func newSiteWithLostControl(t *testing.T) *site {
	t.Helper()
	s := newSite(t, "5m")
	s.protect()
	s.failOverByHand()
	s.Lose()
	return s
}

func TestAControlThatWasRemovedByForceIsNotMadeAgainOnAnotherCluster(t *testing.T) {
	t.Parallel()
	s := newSiteWithLostControl(t)
	refused(t, s.env, s.resource, applying(s.arguments(s.east)), "the application runs on "+s.west.Name, "without its data")
	s.resource.Plan(s.arguments(s.west)).Did(t, acctest.Create)

	s.west.SetDown(true)
	refused(t, s.env, s.resource, applying(s.arguments(s.east)), "the application was on "+s.west.Name, fmt.Sprintf("failover_cluster = %q", s.east.Name))
	plan := s.resource.Plan(s.arguments(s.west), failoverTo(s.east.Name))
	// Only the real operator has views.
	views := schema.GroupVersionResource{Group: "view.open-cluster-management.io", Version: "v1beta1", Resource: "managedclusterviews"}
	view := acctest.NewKubeObject(t, s.env, views, "ManagedClusterView", s.west.Name, "shop-"+s.Namespace+"-vrg-mcv")
	mentions(t, plan.Warnings, "will fail over from "+s.west.Name, "kubectl delete managedclusterview "+view.Name+" --namespace "+view.Namespace)
	view.Remove()
	s.resource.ApplyPlan(t.Context(), plan).Did(t, acctest.Create)
	s.isAt("FailedOver, Cleaning Up", s.east)
}

func TestAControlThatFindsAnEarlierOnesVolumesNeitherWaitsNorDeletesThem(t *testing.T) {
	t.Parallel()
	for phase, leadsOut := range map[string]func(*site, *acctest.Workspace){
		"FailedOver": func(s *site, w *acctest.Workspace) {
			w.Must("untaint", controlAddress)
			w.Write("main.tf", acctest.ResourceBlock(controlType, "shop", s.failedOver()))
		},
		"Deployed": func(s *site, _ *acctest.Workspace) { s.Delete() },
	} {
		t.Run(phase, func(t *testing.T) {
			t.Parallel()
			s := newSiteWithLostControl(t)
			w := acctest.NewWorkspace(t, s.env)
			w.Init(acctest.ResourceBlock(controlType, "shop", s.arguments(s.west), `timeouts { create = "2m" }`))
			advice := []string{"terraform untaint", "kubectl delete drplacementcontrol shop --namespace " + s.Namespace}
			mentions(t, w.Fails("apply", "-auto-approve"), append(advice, "is rejected by Ramen", "vrgAction:'Failover'")...)
			birth := s.Inspect().Birth
			for _, command := range []string{"apply", "destroy"} {
				mentions(t, w.Fails(command, "-auto-approve"), append(advice, "may be the only copy")...)
			}
			equal(t, "the control", s.Inspect().Birth, birth)

			leadsOut(s, w)
			w.Apply()
			s.AwaitStep(phase, "Completed")
			mentions(t, w.Must("state", "show", controlAddress), fmt.Sprintf("current_cluster = %q", s.west.Name), "ready = true")
		})
	}
}

func TestAnApplicationThatRamenFoundFailedOverCanBeDrilled(t *testing.T) {
	t.Parallel()
	s := newSiteWithLostControl(t)
	s.resource.Apply(s.failedOver()).Did(t, acctest.Create)
	s.awaitRest()
	equal(t, "Ramen's note", s.Field("metadata", "annotations", drplacement.AnnotationPrefix+"last-app-deployment-cluster"), "")
	s.resource.Apply(s.failedOver(), fmt.Sprintf("test_failover_cluster = %q", s.east.Name)).Did(t, acctest.Update)
	s.isAt("FailedOver, TestingFailover", s.west)
	s.resource.Apply(s.failedOver()).Did(t, acctest.Update)
	s.awaitRest()
	s.isAt("FailedOver, Completed", s.west)
}

func TestANewNameDoesNotUndoAFailover(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	w := acctest.NewWorkspace(t, s.env)
	configure := func(label, name string, home acctest.DRCluster) {
		w.Write("shop.tf", acctest.ResourceBlock(controlType, label, strings.Replace(s.arguments(home), `name = "shop"`, fmt.Sprintf("name = %q", name), 1)))
	}
	refusedAs := func(parts ...string) {
		t.Helper()
		mentions(t, w.Fails("apply", "-auto-approve"), append(parts, "cannot be replaced and moved at once")...)
	}
	configure("shop", "shop", s.east)
	w.Init()
	w.Apply()
	configure("web", "web", s.west)
	refusedAs()

	configure("web", "web", s.east)
	w.Must("plan", "-out=saved")
	s.failOverByHand()
	mentions(t, w.Fails("apply", "saved"), "may be the same application")
	w.Env = append(w.Env, "RECONCILE_STRICT=false")
	refusedAs("runs on " + s.west.Name)
	w.Must("taint", controlAddress)
	configure("shop", "web", s.east)
	refusedAs("runs on " + s.west.Name)
	web := s.Beside("web")
	equal(t, "the new control", web.Inspect(), acctest.Snapshot{})

	configure("shop", "web", s.west)
	mentions(t, w.Fails("apply", "-auto-approve"), whileTainted)
	w.Must("untaint", controlAddress)
	w.Apply()
	equal(t, "Ramen's step", web.Step(), "Deployed, Completed on "+s.west.Name)
}

// An ApplicationSet's volumes are not in its control's namespace, so they are the same under a control of another.
func TestANewNamespaceDoesNotUndoAFailoverOfAnApplicationSet(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.Placement.Create(`{metadata: {labels: {app.kubernetes.io/managed-by: %s}, annotations: {%s}}, spec: {}}`, kube.Manager, acctest.NoScheduling)
	s.Create(`{metadata: {finalizers: [%q], annotations: {%sapp-namespace: %s}}, spec: {drPolicyRef: {name: %s},
 placementRef: {kind: Placement, name: shop}, pvcSelector: {matchLabels: {app: shop}}, preferredCluster: %s}}`,
		drplacement.Finalizer, drplacement.AnnotationPrefix, s.hub.Name("volumes"), s.Policy.Name, s.east.Name)
	s.awaitRest()
	// The check looks across the hub, at the controls of its own owner.
	w, next := acctest.NewWorkspace(t, s.env), s.hub.Application("argo", s.Policy)
	w.Env = append(w.Env, "RECONCILE_OWNER="+s.hub.Name("owner"))
	w.Init(acctest.ResourceBlock(controlType, "shop", s.arguments(s.east), adopt))
	w.Apply()
	s.failOverByHand()
	configure := func(label string, home acctest.DRCluster) {
		w.Write("main.tf", acctest.ResourceBlock(controlType, label, strings.Replace(s.arguments(home), s.Namespace, next.Namespace, 1)))
	}

	configure("renamed", s.east)
	mentions(t, w.Fails("plan"), "cannot be replaced and moved at once")
	w.Must("taint", controlAddress)
	configure("shop", s.east)
	mentions(t, w.Fails("apply", "-auto-approve"), "cannot be replaced and moved at once", "runs on "+s.west.Name)
	s.isAt("FailedOver, Completed", s.west)

	configure("shop", s.west)
	mentions(t, w.Fails("apply", "-auto-approve"), whileTainted)
	w.Must("untaint", controlAddress)
	w.Apply()
	equal(t, "Ramen's step", next.Step(), "Deployed, Completed on "+s.west.Name)
}

func TestNothingIsOrderedOfAClusterThatIsDownButAFailoverNeedsOnlyItsTarget(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.east.SetDown(true)
	refused(t, s.env, s.resource, applying(s.arguments(s.east)), s.east.Name+" does not answer")
	s.east.SetDown(false)
	s.protect()
	relocation := applying(s.arguments(s.west), relocate)
	saved := relocation(s.resource)
	s.west.SetDown(true)
	stops(t, s.env, s.resource, saved, s.west.Name+" does not answer", "ManagedClusterConditionAvailable is Unknown")
	refused(t, s.env, s.resource, relocation, s.west.Name+" does not answer")
	refused(t, s.env, s.resource, applying(s.failedOver()), s.west.Name+" does not answer")

	s.west.SetDown(false)
	s.east.SetDown(true)
	mentions(t, s.resource.Apply(s.arguments(s.east)).Did(t, acctest.NoOp).Warnings, "Cluster "+s.east.Name+" does not answer")
	equal(t, "ready on a lost site", s.resource.Attribute("ready"), "false")
	refused(t, s.env, s.resource, relocation, "needs its last writes", fmt.Sprintf("failover_cluster = %q", s.west.Name))

	grant := s.env.Intercept(proxy.On(http.MethodGet, "managedclusters", proxy.Status(http.StatusForbidden)))
	refused(t, s.env, s.resource, destroying, "Grant it get on managedclusters")
	refused(t, s.env, s.resource, relocation, "Grant it get on managedclusters")
	mentions(t, s.resource.Apply(s.failedOver()).Did(t, acctest.Update).Warnings, "check for yourself that "+s.west.Name+" answers")
	s.isAt("FailedOver, Cleaning Up", s.west)

	grant()
	s.east.SetDown(false)
	s.awaitRest()
	s.resource.Destroy().Did(t, acctest.Delete)
}

func TestAnApplicationThatHasLostItsProtectionIsNotReadyButCanFailOver(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.resource.Apply(s.arguments(s.east), relocate).Did(t, acctest.Create)
	s.awaitRest()
	s.breakReplication()
	mentions(t, s.resource.Apply(s.arguments(s.east), relocate).Did(t, acctest.NoOp).Warnings, "is not protected", "replication is broken", "720h")
	equal(t, "ready", s.resource.Attribute("ready"), "false")
	mentions(t, s.resource.Apply(s.failedOver()).Did(t, acctest.Update).Warnings, "720h", "since then is lost")
	mentions(t, s.Step(), "FailedOver", s.west.Name)
}

func TestASiteThatIsLostForGoodIsLeftOnlyOnceItIsGivenUp(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.east.SetDown(true)
	refused(t, s.env, s.resource, destroying, "its only other copy", fmt.Sprintf("failover_cluster = %q", s.west.Name))
	s.resource.Apply(s.failedOver()).Did(t, acctest.Update)
	s.Policy = s.hub.Policy("successor", s.west, s.hub.Cluster("north", "far")).Validated("5m")
	refused(t, s.env, s.resource, applying(s.arguments(s.west)), "kubectl delete drcluster "+s.east.Name)

	kept := *s.resource
	old := strings.Replace(s.failedOver(), s.Policy.Name, s.hub.Name("policy"), 1)
	kept.Apply(old, `on_destroy = "detach"`).OK(t)
	kept.Settings += "\nstrict = false"
	mentions(t, kept.Plan(s.arguments(s.west), `on_destroy = "detach"`, adopt).Errors, "cannot be replaced while it is kept")

	s.east.Delete()
	s.resource.Apply(s.arguments(s.west)).Did(t, acctest.Replace)
	s.isAt("Deployed, Completed", s.west)
	equal(t, "policy and protected", s.Field("spec", "drPolicyRef", "name")+s.resource.Attribute("protected"), fmt.Sprintf("%qtrue", s.Policy.Name))
}

// orphansAControl is t.Parallel for a test in which a control is without its policy for a while. The real Ramen then
// does nothing for any discovered application, so beside it the test runs alone.
func orphansAControl(t *testing.T) {
	t.Helper()
	if !sandboxtest.New(t, sandboxtest.Kubernetes).Kubernetes.Server.RealRamen {
		t.Parallel()
	}
}

func TestAFailoverUnderAPolicyThatIsBeingDeletedHasAWayOut(t *testing.T) {
	orphansAControl(t)
	s := newStack(t, "other")
	policy := policyBlock("it", s.policy.Name, "5m")
	s.Init(s.clusters(""), policy, s.shop("it", ""))
	s.Apply()
	s.policy.Delete()
	s.east.SetDown(true)
	s.Write("main.tf", s.clusters(""), policy, s.shop("it", failoverTo(s.west.Name)))
	output := s.Fails("plan")
	mentions(t, output, "DR policy "+s.policy.Name+" is being deleted", "kubectl patch drpolicy "+s.policy.Name, `{"metadata":{"finalizers":null}}`)
	equal(t, "it is said to be missing in\n"+output, strings.Contains(output, "does not exist"), false)

	s.policy.Patch(`{metadata: {finalizers: null}}`)
	s.Apply()
	equal(t, "Ramen's step", s.application.Step(), "FailedOver, Cleaning Up on "+s.west.Name)
}

func TestAMetroApplicationWithoutAFenceHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	hall := &site{t: t, east: s.hub.Cluster("hall-a", "campus"), west: s.hub.Cluster("hall-b", "campus")}
	hall.Application = s.hub.Application("hall", s.hub.Policy("metro", hall.east, hall.west).Validated(""))
	w := acctest.NewWorkspace(t, s.env)
	w.Init(acctest.ResourceBlock(controlType, "metro", hall.arguments(hall.east)), acctest.ResourceBlock(controlType, "regional", s.arguments(s.east)))
	w.Apply()
	w.Write("main.tf", acctest.ResourceBlock(controlType, "metro", hall.failedOver()), acctest.ResourceBlock(controlType, "regional", s.failedOver()))
	mentions(t, w.Fails("apply", "-auto-approve"), "nothing fences "+hall.east.Name, "Applications that need no fence move without this one")
	mentions(t, s.Step(), "FailedOver", s.west.Name)
	hall.isAt("Deployed, Completed", hall.east)
}

func TestWhatRamenRejectsFailsEveryApply(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.Policy.Delete()
	s.Await(func(control *kube.Object) bool { return !acctest.Holds("Available")(control) })
	mentions(t, s.resource.Apply(s.arguments(s.east)).Errors, "is rejected by Ramen", "kubectl patch drpolicy")
	s.resource.Plan(s.arguments(s.east)).Did(t, acctest.Update)
}

func TestTheAdviceLeadsOffALostClusterAfterAMoveByHand(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.resource.Apply(s.failedOver()).Did(t, acctest.Update)
	s.awaitRest()
	s.Patch(`{spec: {action: Relocate}}`)
	s.AwaitStep("Relocated", "Completed")
	s.east.SetDown(true)
	failover := fmt.Sprintf(`apply action = "Failover" and failover_cluster = %q`, s.west.Name)
	mentions(t, s.resource.Apply(s.failedOver()).Did(t, acctest.NoOp).Warnings,
		fmt.Sprintf(`First apply action = "Relocate" and preferred_cluster = %q`, s.east.Name), "Then "+failover)
	s.resource.Apply(s.arguments(s.east), relocate).Did(t, acctest.Update)
	mentions(t, s.resource.Plan(s.arguments(s.east), relocate).Warnings, "fail over: "+failover)
	s.resource.Apply(s.failedOver()).Did(t, acctest.Update)
	s.isAt("FailedOver, Cleaning Up", s.west)
}

func TestAFailoverBackFromAnUnfinishedMoveIsAnnounced(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.west.Simulate(standin.RestoreLabel, "1h")
	s.resource.Apply(s.arguments(s.west), relocate, "wait = false").Did(t, acctest.Update)
	s.Await(func(*kube.Object) bool { return strings.HasPrefix(s.Step(), "Relocating, Wait") })
	s.west.SetDown(true)
	mentions(t, s.resource.Apply(s.arguments(s.west), failoverTo(s.east.Name)).Did(t, acctest.Update).Warnings,
		"will fail over from "+s.west.Name+" to "+s.east.Name, "unfinished move", "since then is lost")
	// Whether Ramen has anything to clean up depends on how far the relocation got.
	mentions(t, s.Step(), "FailedOver, ", " on "+s.east.Name)
}
