package kubernetes_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

const othersFields = `{metadata: {labels: {team: db}}, spec: {retainNamespaceSCCAcrossPeers: true}}`

func (s *site) selecting(app string) string {
	return strings.Replace(s.arguments(s.east), `app = "shop"`, fmt.Sprintf("app = %q", app), 1)
}

func renamed(arguments string) string {
	return strings.Replace(arguments, `name = "shop"`, `name = "web"`, 1)
}

func (s *site) hasOthersFields(when string) {
	s.t.Helper()
	equal(s.t, "fields "+when, s.Field("metadata", "labels", "team")+s.Field("spec", "retainNamespaceSCCAcrossPeers"), `"db"true`)
	equal(s.t, "a saved control or its finalizer "+when, s.Saved().Get() != nil || strings.Contains(s.Inspect().Residue, "fields"), false)
}

// workspaceWithOthersFields has applied a control that someone has then added to. configure rewrites its arguments.
func (s *site) workspaceWithOthersFields() (w *acctest.Workspace, configure func(arguments string)) {
	s.t.Helper()
	w = acctest.NewWorkspace(s.t, s.env)
	configure = func(arguments string) { w.Write("shop.tf", acctest.ResourceBlock(controlType, "shop", arguments)) }
	configure(s.selecting("shop"))
	w.Init()
	w.Apply()
	s.Patch(othersFields)
	return w, configure
}

// deny answers a real create of a resource with 403, and lets a dry run through.
func (s *site) deny(resource string) (allow func()) {
	creates := func(request *proxy.Request) bool { return !request.Query.Has("dryRun") }
	return s.env.Intercept(proxy.On(http.MethodPost, resource, proxy.When(creates, proxy.Status(http.StatusForbidden))))
}

// The real CLI decides what a replacement's delete is told, and does so otherwise for each cause.
func TestAReplacementWhoseCreateFailsLosesNoField(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	w, configure := s.workspaceWithOthersFields()
	interrupt := func(args ...string) {
		t.Helper()
		defer s.deny("drplacementcontrols")()
		acctest.WantText(t, w.Fails(append([]string{"apply", "-auto-approve"}, args...)...), "Error", "The old control is gone", "the label team", "kubectl delete")
		equal(t, "what is left", s.Inspect(), acctest.Snapshot{Residue: "the saved control"})
	}

	configure(s.selecting("web"))
	interrupt()
	configure(renamed(s.selecting("web")))
	acctest.WantText(t, w.Fails("plan"), "may lack the settings of a replaced control", s.Namespace+"/shop", "the label team")
	configure(s.selecting("web"))
	acctest.WantText(t, w.Apply(), "finishes a replacement", "spec.retainNamespaceSCCAcrossPeers", "the label team")
	s.hasOthersFields("after an edit")
	interrupt("-replace=" + controlAddress)
	w.Apply()
	s.hasOthersFields("after -replace")
	w.Must("taint", controlAddress)
	interrupt()
	w.Apply()
	s.hasOthersFields("after a taint")
	w.WantEmptyPlan()
	late := strings.Replace(s.selecting("web"), `name = "shop"`, "name = terraform_data.name.output", 1)
	w.Write("shop.tf", acctest.ResourceBlock("terraform_data", "name", `input = "web"`), acctest.ResourceBlock(controlType, "shop", late))
	acctest.WantText(t, w.Fails("plan"), "would lose settings with its name", "values that the plan knows")
	// No plan can tell this one from a new application.
	w.Must("taint", controlAddress)
	configure(renamed(s.selecting("web")))
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), "would lose settings with its name", "the label team", "untaint")
	s.hasOthersFields("after a taint and a new name")
	configure(s.selecting("web"))
	w.Must("destroy", "-auto-approve")
	equal(t, "what a destroy leaves", s.Inspect(), acctest.Snapshot{})
}

func TestAReplacementThatIsKilledAfterAnyWriteLosesNoField(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.Patch(othersFields)
	for cut := 1; ; cut++ {
		next := s.selecting(fmt.Sprint("app", cut))
		plan, before := s.resource.Plan(next), *s.resource
		plan.Did(t, acctest.Replace)
		ctx, kill := context.WithCancel(t.Context())
		var writes atomic.Int64
		remove := s.env.Intercept(func(request *proxy.Request, send proxy.Next) *proxy.Response {
			reply := send()
			if request.IsWrite() && !request.Query.Has("dryRun") && writes.Add(1) == int64(cut) {
				kill()
			}
			return reply
		})
		outcome := s.resource.ApplyPlan(ctx, plan)
		remove()
		killed := ctx.Err() != nil
		if kill(); !killed {
			outcome.OK(t)
			s.hasOthersFields("after a whole run")
			return
		}
		*s.resource = before
		s.resource.Resume = true
		s.resource.Apply(next).OK(t)
		s.resource.Resume = false
		s.hasOthersFields(fmt.Sprint("after write ", cut))
		s.resource.Plan(next).Did(t, acctest.NoOp)
	}
}

func TestAReplacementThatCannotSaveItsFieldsEndsNoProtection(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.Patch(othersFields)
	birth := s.Inspect().Birth
	const refusal = "could lose fields in its replacement"

	s.Saved().Create(`{spec: {}}`)
	mentions(t, s.resource.Plan(s.selecting("web")).Errors, refusal, "exists for another purpose")
	s.Saved().Remove()
	allow := s.deny("/placements")
	mentions(t, s.resource.Apply(s.selecting("web")).Errors, refusal, "the label team", "Grant create and delete on placements")
	equal(t, "the control", s.Inspect().Birth, birth)
	s.resource.Apply(s.selecting("shop")).Did(t, acctest.Update)
	s.hasOthersFields("once the edit is taken back")

	allow()
	s.resource.Settings = s.withoutListOfPlacements()
	mentions(t, s.resource.Plan(s.selecting("web")).Errors, refusal, "list on them across the hub", "first declare and apply those that have an argument, and remove the others")
	s.Patch(`{spec: {retainNamespaceSCCAcrossPeers: null}}`)
	const team = `labels = { team = "db" }`
	s.resource.Apply(s.selecting("shop"), team).OK(t)
	s.resource.Apply(s.selecting("web"), team).Did(t, acctest.Replace)
}

// withoutListOfPlacements is the documented role, less the rule that 0.1.0 did not have for them.
func (s *site) withoutListOfPlacements() acctest.Settings {
	return s.roleWithout(func(rule apiserver.Rule) bool { return rule.Namespace == "" && rule.Resources[0] == "placements" })
}

func (s *site) roleWithout(dropped func(apiserver.Rule) bool) acctest.Settings {
	return settingsFor(s.env.Kubernetes.NewUser(s.t, slices.DeleteFunc(documentedRules(s.t, "dr_placement_control", s.Namespace), dropped)...))
}

// failToReplace leaves a saved control, and nothing in state.
func (s *site) failToReplace(arguments string) {
	s.t.Helper()
	defer s.deny("drplacementcontrols")()
	mentions(s.t, s.resource.Apply(arguments).Errors, "The old control is gone")
	equal(s.t, "in state", s.resource.InState(), false)
}

func TestAFailedReplacementIsFinishedUnderAnyRole(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.resource.Settings = settingsFor(s.env.Kubernetes.NewUser(t, documentedRules(t, "dr_placement_control", s.Namespace)...))
	s.protect()
	s.Patch(othersFields)
	s.failToReplace(s.selecting("web"))
	s.resource.Settings = s.withoutListOfPlacements()
	mentions(t, s.resource.Plan(renamed(s.selecting("web"))).Errors, "may lack the settings of a replaced control", "the label team")
	s.resource.Apply(s.selecting("web")).Did(t, acctest.Create)
	s.hasOthersFields("under a smaller role")
}

func TestAFailedReplacementIsNotForgottenUnderAnotherName(t *testing.T) {
	t.Parallel()
	const refusal = "may lack the settings of a replaced control"
	s := newSite(t, "5m")
	s.protect()
	s.Patch(othersFields)
	old, here := s.Application, s.selecting("web")
	s.Application = s.hub.Application("web", s.Policy)
	there, other := s.selecting("web"), direct(t, s.env, "dr_placement_control")
	stale := other.Plan(there)
	stale.OK(t)
	s.failToReplace(here)

	mentions(t, s.resource.Plan(renamed(here)).Errors, refusal, "the label team")
	mentions(t, s.resource.Plan(there).Errors, refusal, old.Namespace+"/shop", "kubectl delete placement reconcile-replaced-shop --namespace "+old.Namespace)
	mentions(t, other.ApplyPlan(t.Context(), stale).Errors, refusal)
	equal(t, "what the new namespace has", s.Inspect(), acctest.Snapshot{})

	// These are other applications, by their name and volumes and by their owner.
	s.resource.Plan(renamed(s.selecting("db"))).OK(t)
	other.Settings = acctest.SettingsFor(s.env, "them")
	other.Plan(there).OK(t)

	old.Saved().Remove()
	s.resource.Apply(there).Did(t, acctest.Create)
}

func TestAReplacementHoldsUpNoOtherControlOfItsApply(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	w, _ := s.workspaceWithOthersFields()
	// The new control is made after the old one's delete, and before its successor.
	w.Write("shop.tf", acctest.ResourceBlock(controlType, "shop", s.selecting("web"), "depends_on = ["+controlType+".db]"),
		acctest.ResourceBlock(controlType, "db", renamed(s.selecting("db"))))
	w.Must("plan", "-out=plan")
	deleted, announce := context.WithCancel(t.Context())
	defer announce()
	s.env.Intercept(proxy.On(http.MethodDelete, "drplacementcontrols", func(_ *proxy.Request, send proxy.Next) *proxy.Response {
		defer announce()
		return send()
	}))
	s.env.Intercept(proxy.On(http.MethodGet, "reconcile-replaced-web", func(_ *proxy.Request, send proxy.Next) *proxy.Response {
		<-deleted.Done()
		return send()
	}))
	acctest.WantText(t, w.Must("apply", "plan"), "2 added")
	s.hasOthersFields("beside a new control")
}

func TestAReplacementThatHasBegunTakesNoOtherName(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	w, configure := s.workspaceWithOthersFields()
	old, here := s.Application, s.selecting("web")
	configure(here)
	deleting := func(*proxy.Request) bool { return kube.Terminating(s.Get()) }
	allow := s.env.Intercept(proxy.On(http.MethodPatch, "drplacementcontrols", proxy.When(deleting, proxy.Status(http.StatusForbidden))))
	w.Fails("apply", "-auto-approve")
	allow()

	// Nothing about the new control is like the old one, so only the delete can tell.
	s.Application = s.hub.Application("web", s.Policy)
	w.Must("taint", controlAddress)
	configure(renamed(s.selecting("db")))
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), "would lose settings with its name", "the label team", "finish that first")
	configure(here)
	w.Apply()
	s.Application = old
	s.hasOthersFields("under the old name")
}

func TestAFailedReplacementStaysOnItsCluster(t *testing.T) {
	t.Parallel()
	for left, fields := range map[string]string{"the saved control": othersFields, "the Placement": "{}"} {
		t.Run(left, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "5m")
			s.protect()
			s.Patch("%s", fields)
			west := s.arguments(s.west)
			allow := s.deny("drplacementcontrols")
			mentions(t, s.resource.Apply(s.selecting("web")).Errors, "Could not")
			allow()
			mentions(t, s.resource.Plan(west).Errors, "would start without its data", "runs on "+s.east.Name)
			mentions(t, s.resource.Plan(s.selecting("web"), failoverTo(s.west.Name)).Errors, "would start without its data")
			s.resource.Settings = acctest.SettingsFor(s.env, acctest.Owner, "strict = false")
			mentions(t, s.resource.Apply(west).Errors, "would start without its data")
			equal(t, "what is left", s.Inspect(), acctest.Snapshot{Residue: left})
			s.resource.Apply(s.selecting("web")).OK(t)
			s.isAt("Deployed, Completed", s.east)
			s.resource.Destroy().OK(t)
			equal(t, "what a destroy leaves", s.Inspect(), acctest.Snapshot{})
		})
	}
}

func TestAReplacementKeepsWhatIsEditedDuringItsDelete(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.Patch(`{metadata: {labels: {team: old, gone: soon}}}`)
	s.kill(http.MethodDelete, s.selecting("web"))
	s.Patch(othersFields)
	s.Patch(`{metadata: {labels: {gone: null}}}`)
	s.failToReplace(s.selecting("web"))
	s.resource.Apply(s.selecting("web")).OK(t)
	s.hasOthersFields("after an edit during the delete")
	equal(t, "a label that was removed", s.Field("metadata", "labels", "gone"), "")
}

func TestASavedControlThatCannotBeDeletedHoldsUpNoFailover(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.Patch(othersFields)
	allow := s.env.Intercept(proxy.On(http.MethodDelete, "drplacementcontrols", proxy.Status(http.StatusForbidden)))
	mentions(t, s.resource.Apply(s.selecting("web")).Errors, "Could not")
	allow()
	allow = s.env.Intercept(proxy.On(http.MethodDelete, "reconcile-replaced", proxy.Status(http.StatusForbidden)))
	mentions(t, s.resource.Apply(s.arguments(s.east), failoverTo(s.west.Name)).Errors, "Could not")
	equal(t, "the order", s.Field("spec", "action"), `"Failover"`)
	allow()
	s.resource.Apply(s.arguments(s.east), failoverTo(s.west.Name)).OK(t)
	s.hasOthersFields("after the failover")
}

func TestNoSavedControlOutlivesItsUse(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.Patch(othersFields)
	s.kill(http.MethodDelete, s.selecting("web"))
	equal(t, "saved", s.Saved().Get() != nil, true)
	s.resource.Destroy().OK(t)
	equal(t, "what a destroy leaves", s.Inspect(), acctest.Snapshot{})
}

func TestAReplacementInAnotherNamespaceLosesNoField(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	s.Patch(`{metadata: {labels: {team: db}}}`)
	const team = `labels = { team = "db" }`
	old, here := s.Application, s.arguments(s.east)
	s.Application = s.hub.Application("web", s.Policy)
	mentions(t, s.resource.Plan(s.arguments(s.east)).Errors, "would lose settings with its name", "the label team", "first declare and apply those that have an argument")
	s.resource.Apply(here, team).OK(t)
	s.resource.Apply(s.arguments(s.east), team).Did(t, acctest.Replace)
	equal(t, "the label", s.Field("metadata", "labels", "team"), `"db"`)
	equal(t, "what the old namespace has left", old.Inspect(), acctest.Snapshot{})
}

func TestASavedControlOfThisFormatIsRead(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	const key = "reconcile.terraform.local/replaced"
	s.Saved().Create(`{metadata: {labels: {%s: "true"}, annotations: {%[1]s: "{"}}, spec: {}}`, key)
	mentions(t, s.resource.Plan(s.arguments(s.east)).Errors, "cannot be read", "kubectl delete placement reconcile-replaced-shop --namespace "+s.Namespace)
	s.Saved().Patch(`{metadata: {annotations: {%s: %q}}}`, key, `{"declared": ["labels.old"], "control": {"apiVersion": "ramendr.openshift.io/v1alpha1", `+
		`"kind": "DRPlacementControl", "metadata": {"name": "shop", "labels": {"team": "db", "old": "a"}}, "spec": {"retainNamespaceSCCAcrossPeers": true}}}`)
	s.protect()
	s.hasOthersFields("of the stored format")
	equal(t, "a label that had been declared", s.Field("metadata", "labels", "old"), "")
}
