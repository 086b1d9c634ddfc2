package kubernetes_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

// site is two clusters, a policy between them and an application, for which there is a resource.
type site struct {
	acctest.Application
	t          *testing.T
	env        *sandboxtest.Env
	hub        acctest.DRHub
	east, west acctest.DRCluster
	resource   *acctest.Direct
}

// newSite makes the clusters and the policy as nobody's. They are a metro pair if the interval is empty.
func newSite(t *testing.T, interval string) *site {
	t.Helper()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	s := &site{t: t, env: env, hub: acctest.NewDRHub(t, env), resource: direct(t, env, "dr_placement_control")}
	s.east, s.west = s.hub.Cluster("east", "storage"), s.hub.Cluster("west", "storage"+interval)
	s.Application = s.hub.Application("shop", s.hub.Policy("policy", s.east, s.west).Validated(interval))
	return s
}

func (s *site) arguments(preferred acctest.DRCluster) string {
	return fmt.Sprintf("namespace = %q\nname = %q\ndr_policy = %q\npvc_selector = { match_labels = { app = \"shop\" } }\npreferred_cluster = %q",
		s.Namespace, s.Name, s.Policy.Name, preferred.Name)
}

func (s *site) protect() {
	s.t.Helper()
	s.resource.Apply(s.arguments(s.east)).Did(s.t, acctest.Create)
}

// isAt checks the hub, and not the resource.
func (s *site) isAt(step string, cluster acctest.DRCluster) {
	s.t.Helper()
	equal(s.t, "Ramen's step", s.Step(), step+" on "+cluster.Name)
}

func failoverTo(cluster string) string {
	return fmt.Sprintf("action = \"Failover\"\nfailover_cluster = %q", cluster)
}

const (
	relocate = `action = "Relocate"`
	briefly  = "timeouts {\n create = \"4s\"\n update = \"4s\"\n}"
)

func TestAnApplicationFailsOverWhileItsClusterIsDownAndComesBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	equal(t, "warnings", s.resource.Apply(s.arguments(s.east)).Did(t, acctest.Create).Warnings, "")
	s.isAt("Deployed, Completed", s.east)
	equal(t, "protected", acctest.Holds("Protected")(s.Get()), true)
	equal(t, "attributes", fmt.Sprint(s.resource.Attribute("current_cluster"), " ", s.resource.Attribute("protected"), " ", s.resource.Attribute("placement")),
		s.east.Name+" true shop")
	mentions(t, s.Field("metadata", "ownerReferences"), `"controller":true`)

	s.east.SetDown(true)
	failover := []string{s.arguments(s.east), failoverTo(s.west.Name)}
	mentions(t, s.resource.Apply(failover...).Did(t, acctest.Update).Warnings,
		fmt.Sprintf("will fail over from %s to %s", s.east.Name, s.west.Name), "Its last sync was at 20", "since then is lost")
	s.isAt("FailedOver, Cleaning Up", s.west)
	equal(t, "ready and peer_ready", s.resource.Attribute("ready")+" "+s.resource.Attribute("peer_ready"), "true false")
	s.resource.Apply(failover...).Did(t, acctest.NoOp)
	mentions(t, s.Field("metadata", "ownerReferences"), `"controller":true`)

	refused(t, s.env, s.resource, destroying, s.east.Name+" does not answer", "wait for it to give up its volumes")
	refused(t, s.env, s.resource, applying(s.arguments(s.west)), "would leave the move half done")
	refused(t, s.env, s.resource, applying(s.arguments(s.east), relocate), s.east.Name+" does not answer", "nowhere to start it")
	refused(t, s.env, s.resource, applying(s.arguments(s.east), failoverTo(s.east.Name)), s.east.Name+" does not answer", "whenever it returns")

	s.east.SetDown(false)
	mentions(t, s.resource.Apply(s.arguments(s.east), relocate).Did(t, acctest.Update).Warnings,
		fmt.Sprintf("will relocate from %s to %s", s.west.Name, s.east.Name))
	s.isAt("Relocated, Completed", s.east)
	equal(t, "warnings", s.resource.Apply(s.arguments(s.east)).Did(t, acctest.Update).Warnings, "")
	s.isAt("Deployed, Completed", s.east)

	equal(t, "warnings", s.resource.Destroy().OK(t).Warnings, "")
	equal(t, "what is left", s.Inspect(), acctest.Snapshot{})
}

func TestAnApplicationCanStayWhereItFailedOverTo(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.resource.Apply(s.arguments(s.east), failoverTo(s.west.Name)).Did(t, acctest.Update)
	s.AwaitStep("FailedOver", "Completed")
	equal(t, "warnings", s.resource.Apply(s.arguments(s.west)).Did(t, acctest.Update).Warnings, "")
	s.isAt("Deployed, Completed", s.west)
	s.resource.Apply(s.arguments(s.west), failoverTo(s.east.Name)).Did(t, acctest.Update)
	mentions(t, s.Step(), "FailedOver", s.east.Name)
}

func TestNoApplyUndoesAFailoverByHand(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	// After a fail back the configuration goes on saying Relocate, which would move the application if it were written.
	relocated := []string{s.arguments(s.east), relocate}
	s.resource.Apply(relocated...).Did(t, acctest.Create)
	s.isAt("Relocated, Completed", s.east)
	saved := s.resource.Plan(append(relocated, `labels = { team = "web" }`)...)
	s.Patch(`{spec: {action: Failover, failoverCluster: %s}}`, s.west.Name)
	s.AwaitStep("FailedOver", "Completed")

	s.resource.ApplyPlan(t.Context(), saved).Did(t, acctest.Update)
	s.resource.Apply(relocated...).Did(t, acctest.Update)
	mentions(t, s.resource.Apply(relocated...).Did(t, acctest.NoOp).Warnings, "was moved outside Terraform", fmt.Sprintf("failover_cluster = %q", s.west.Name))
	mentions(t, s.resource.Attribute("drift"), "action: is Failover, want Relocate")
	s.resource.Apply(append(relocated, fmt.Sprintf("failover_cluster = %q", s.east.Name))...).Did(t, acctest.Update)
	s.Patch(`{metadata: {annotations: {reconcile.terraform.local/last-applied: null}}}`)
	s.resource.Apply(append(relocated, fmt.Sprintf("failover_cluster = %q", s.east.Name))...).OK(t)
	s.isAt("FailedOver, Completed", s.west)
	equal(t, "spec", s.Field("spec", "action")+s.Field("spec", "failoverCluster"), fmt.Sprintf(`"Failover"%q`, s.west.Name))
	mentions(t, s.resource.Plan(append(relocated, `placement = "shop"`, `annotations = { a = "b" }`)...).Did(t, acctest.Update).Warnings, "outside Terraform")

	generation := s.Get().GetGeneration()
	s.resource.Apply(s.arguments(s.east), failoverTo(s.west.Name)).Did(t, acctest.Update)
	equal(t, "warnings", s.resource.Apply(s.arguments(s.east), failoverTo(s.west.Name)).Did(t, acctest.NoOp).Warnings+s.resource.Attribute("drift"), "")
	equal(t, "generation", s.Get().GetGeneration(), generation)
	s.resource.Apply(relocated...).Did(t, acctest.Update)
	s.isAt("Relocated, Completed", s.east)
}

func TestNoReplacementOrSavedPlanUndoesAFailoverByHand(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	const address = "reconcile_dr_placement_control.shop"
	w := acctest.NewWorkspace(t, s.env)
	configure := func(label string, lines ...string) {
		w.Write("shop.tf", acctest.ResourceBlock("reconcile_dr_placement_control", label, lines...))
	}
	arguments := s.arguments(s.east)
	reselected := strings.Replace(arguments, `app = "shop"`, `app = "web"`, 1)
	configure("shop", arguments)
	w.Init()
	w.Apply()
	for plan, lines := range map[string][]string{"replace": {reselected}, "relocate": {arguments, relocate}} {
		configure("shop", lines...)
		w.Must("plan", "-out="+plan)
	}
	s.Patch(`{spec: {action: Failover, failoverCluster: %s}}`, s.west.Name)
	s.AwaitStep("FailedOver", "Completed")
	before, state := s.Inspect().Birth, w.Read("terraform.tfstate")

	for _, plan := range []string{"replace", "relocate"} {
		mentions(t, w.Fails("apply", plan), "since the plan saw it")
		w.Write("terraform.tfstate", state)
	}
	refused := func(args ...string) {
		t.Helper()
		mentions(t, w.Fails(append([]string{"apply", "-auto-approve"}, args...)...), "cannot be replaced and moved at once")
	}
	// The rename alone would fail the plan, unless strict is off.
	w.Env = append(w.Env, "RECONCILE_STRICT=false")
	for _, ifExists := range []string{"", adopt} {
		configure("renamed", arguments, ifExists)
		refused()
	}
	w.Env = w.Env[:len(w.Env)-1]
	configure("shop", arguments)
	refused("-replace=" + address)
	w.Must("taint", address)
	refused()
	configure("shop", arguments, adopt)
	refused()
	w.Must("state", "rm", address)
	configure("shop", reselected)
	w.Env = append(w.Env, "RECONCILE_RESUME=true")
	refused()
	s.isAt("FailedOver, Completed", s.west)
	equal(t, "the control", s.Inspect().Birth, before)

	configure("shop", strings.Replace(reselected, fmt.Sprintf("cluster = %q", s.east.Name), fmt.Sprintf("cluster = %q", s.west.Name), 1))
	w.Apply()
	s.isAt("Deployed, Completed", s.west)
}

func TestAControlThatIsBeingDeletedIsNotMadeAgainOnAnotherCluster(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.Patch(`{spec: {action: Failover, failoverCluster: %s}}`, s.west.Name)
	s.AwaitStep("FailedOver", "Completed")
	s.Delete()
	mentions(t, s.resource.Plan(s.arguments(s.east)).Errors, "cannot be replaced and moved at once")
	s.resource.Apply(s.arguments(s.west)).OK(t)
	s.isAt("Deployed, Completed", s.west)
}

func TestAMoveThatCannotWorkIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	outside := []string{s.arguments(s.east), failoverTo("north")}
	refused(t, s.env, s.resource, applying(outside...), "failover_cluster is north, and the clusters of DR policy")
	s.protect()
	refused(t, s.env, s.resource, applying(outside...), "names a cluster outside its DR policy", "failover_cluster is north", s.east.Name+" and "+s.west.Name)
	mentions(t, s.resource.Plan(s.arguments(s.east), `action = "Failover"`).Errors, "A failover needs a target")

	refused(t, s.env, s.resource, applying(s.arguments(s.west)), "Ramen moves it only for an action", relocate)
	s.resource.Apply(s.arguments(s.west), relocate).Did(t, acctest.Update)
	s.isAt("Relocated, Completed", s.west)
}

func TestAWaitThatFailsShowsTheStepAndTheNextApplyWaitsOn(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	// Ramen says Protected before the peer has heard of the application, so it starts there.
	s.resource.Apply(s.arguments(s.west)).Did(t, acctest.Create)
	s.resource.Apply(s.arguments(s.east), relocate).Did(t, acctest.Update)
	s.west.Simulate(standin.RestoreLabel, "1h")
	failover := []string{s.arguments(s.east), failoverTo(s.west.Name)}
	mentions(t, s.resource.Apply(append(failover, briefly)...).Errors, "on "+s.east.Name+", at step Wait", "Available is False")
	s.AwaitStep("FailedOver", "WaitForReadiness")
	refused(t, s.env, s.resource, destroying, "would be left half moved", "at step WaitForReadiness")
	early := *s.resource
	mentions(t, early.Apply(s.arguments(s.west), relocate, "timeouts { update = \"2s\" }").Errors, "cannot relocate until its failover has been cleaned up")
	equal(t, "action", s.Field("spec", "action"), `"Failover"`)
	equal(t, "current_cluster", s.resource.Attribute("current_cluster"), s.east.Name)

	plan := s.resource.Plan(append(failover, briefly)...)
	plan.Did(t, acctest.Update)
	s.west.Simulate(standin.RestoreLabel, "")
	s.resource.Apply(failover...).Did(t, acctest.Update)
	mentions(t, s.Step(), "FailedOver", s.west.Name)
}

func TestAChangeThatEndsProtectionIsAnnouncedAndKeepsTheApplicationInPlace(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.resource.Apply(s.arguments(s.east), failoverTo(s.west.Name)).Did(t, acctest.Update)
	s.AwaitStep("FailedOver", "Completed")
	birth := s.Inspect().Birth

	s.Policy = s.hub.Policy("hourly", s.east, s.west).Validated("1h")
	mentions(t, s.resource.Plan(s.arguments(s.east)).Errors, "cannot be replaced and moved at once", "without its data")
	mentions(t, s.resource.Apply(s.arguments(s.east), failoverTo(s.west.Name)).Did(t, acctest.Replace).Warnings,
		"will be unprotected until", "Its Placement shop stays")
	mentions(t, s.Step(), "FailedOver", s.west.Name)
	equal(t, "made anew", s.Inspect().Birth != birth, true)
}

func TestAnExistingPlacementIsCheckedAndOutlivesTheResource(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	const existing = `placement = "shop"`
	refusedByTheApply(t, s.env, s.resource, applying(s.arguments(s.east), existing), "Placement shop does not exist")
	s.Placement.Create(`{spec: {}}`)
	refused(t, s.env, s.resource, applying(s.arguments(s.east)), "this provider did not make it", existing)
	refused(t, s.env, s.resource, applying(s.arguments(s.east), existing), "still schedules Placement shop", "experimental-scheduling-disable=true")

	s.Placement.Patch(`{metadata: {annotations: {%s}}}`, acctest.NoScheduling)
	s.resource.Apply(s.arguments(s.east), existing).Did(t, acctest.Create)
	s.resource.Apply(s.arguments(s.east)).Did(t, acctest.NoOp)
	s.resource.Destroy().Did(t, acctest.Delete)
	equal(t, "what is left", s.Inspect().Residue, "the Placement")

	refused(t, s.env, s.resource, applying(s.arguments(s.west), existing), "the application runs on "+s.east.Name)
	s.Name = "other"
	refused(t, s.env, s.resource, applying(s.arguments(s.east), existing), "keeps Placement shop for the DRPlacementControl shop", "drpc-name-")
	s.forgetControl()
	s.resource.Apply(s.arguments(s.east), existing).Did(t, acctest.Create)
	s.isAt("Deployed, Completed", s.east)
}

func TestAPlacementRuleKeepsItsApplicationWhereItRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	rules := schema.GroupVersionResource{Group: "apps.open-cluster-management.io", Version: "v1", Resource: "placementrules"}
	// Only a hub with the real operator has the kind already.
	must(t, apiserver.Admin{Interface: s.env.Kubernetes.Client}.AddLooseCRD(t.Context(), rules, "PlacementRule"))
	rule := acctest.NewKubeObject(t, s.env, rules, "PlacementRule", s.Namespace, "legacy")
	rule.Create(`{spec: {clusterReplicas: 1, schedulerName: ramen}}`)
	decide := func(decisions string) {
		t.Helper()
		_, err := s.env.Kubernetes.Client.Resource(rules).Namespace(s.Namespace).
			Patch(t.Context(), rule.Name, types.MergePatchType, []byte(`{"status":{"decisions":`+decisions+`}}`), metav1.PatchOptions{}, "status")
		must(t, err)
	}
	const named = `placement = "legacy"`
	decide(fmt.Sprintf(`[{"clusterName":%q}]`, s.east.Name))
	refused(t, s.env, s.resource, applying(s.arguments(s.west), named), "would start without its data", "runs on "+s.east.Name)
	s.resource.Plan(s.arguments(s.east), named).Did(t, acctest.Create)

	s.east.SetDown(true)
	refused(t, s.env, s.resource, applying(s.failedOver(), named), "keeps no replica", "kubectl patch placementrule legacy --namespace "+s.Namespace)
	rule.Patch(`{metadata: {finalizers: [drpc.ramendr.openshift.io/finalizer]}}`)
	mentions(t, s.resource.Plan(s.failedOver(), named).Did(t, acctest.Create).Warnings, "will fail over from "+s.east.Name+" to "+s.west.Name)
	rule.Patch(`{metadata: {finalizers: null}}`)
	decide("null")
	s.resource.Plan(s.failedOver(), named).Did(t, acctest.Create)
}

// The shared sweep changes only labels, and never gives an action.
func TestAMoveIsFinishedAfterAKillAtAnyWrite(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.killedAt(http.MethodPost, s.arguments(s.east), failoverTo(s.west.Name))
	mentions(t, s.Step(), "FailedOver", s.west.Name)
	s.AwaitStep("FailedOver", "Completed")
	s.killedAt(http.MethodPatch, s.arguments(s.east), relocate)
	s.isAt("Relocated, Completed", s.east)
}

// killedAt kills an apply after its first request with a method, and has the next one finish it.
func (s *site) killedAt(method string, lines ...string) {
	s.t.Helper()
	s.kill(method, lines...)
	s.resource.Resume = !s.resource.InState()
	s.resource.Apply(lines...).OK(s.t)
	s.resource.Resume = false
	s.resource.Apply(lines...).Did(s.t, acctest.NoOp)
}

// kill ends an apply at the first such write to the control that wins any race with Ramen. It leaves state as it was.
func (s *site) kill(method string, lines ...string) {
	s.t.Helper()
	plan, before := s.resource.Plan(lines...), *s.resource
	plan.OK(s.t)
	ctx, kill := context.WithCancel(s.t.Context())
	defer kill()
	defer s.env.Intercept(proxy.On(method, "drplacementcontrols", func(_ *proxy.Request, next proxy.Next) *proxy.Response {
		if reply := next(); reply.Status == http.StatusConflict {
			return reply
		}
		kill()
		return nil
	}))()
	s.resource.ApplyPlan(ctx, plan)
	equal(s.t, "killed", ctx.Err(), context.Canceled)
	*s.resource = before
}
