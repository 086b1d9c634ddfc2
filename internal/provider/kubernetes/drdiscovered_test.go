package kubernetes_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

// newDiscoveredSite has its application in Ramen's ops namespace.
func newDiscoveredSite(t *testing.T) *site {
	t.Helper()
	s := newSite(t, "5m")
	s.Application = s.hub.Discovered("vms", s.Policy)
	return s
}

const inVMs = `protected_namespaces = ["vms"]`

func machines(name string) string {
	return fmt.Sprintf("kube_object_protection {\n capture_interval = \"5m\"\n recipe = \"ramen-ops/vm-recipe\"\n recipe_parameters = { PROTECTED_VMS = [%q] }\n}",
		name)
}

func TestADiscoveredApplicationSaysWhatToRemoveAndWhere(t *testing.T) {
	t.Parallel()
	s := newDiscoveredSite(t)
	apply := func(lines ...string) acctest.Outcome {
		return s.resource.Apply(append(lines, inVMs, machines("db-1"))...)
	}
	remove := func(cluster acctest.DRCluster) string {
		return "delete the virtual machines db-1 in the namespaces vms on " + cluster.Name
	}
	apply(s.arguments(s.east)).Did(t, acctest.Create)
	equal(t, "spec", s.Field("spec", "protectedNamespaces")+s.Field("spec", "kubeObjectProtection"),
		`["vms"]{"captureInterval":"5m0s","recipeParameters":{"PROTECTED_VMS":["db-1"]},"recipeRef":{"name":"vm-recipe","namespace":"ramen-ops"}}`)
	apply(s.arguments(s.east)).Did(t, acctest.NoOp)

	s.east.Simulate(standin.WorkloadLabel, "running")
	mentions(t, apply(s.failedOver()).Did(t, acctest.Update).Warnings, "Kubernetes objects were last captured at 20", "Later changes to them are lost", remove(s.east))
	s.AwaitStep("FailedOver", "WaitOnUserToCleanUp")
	mentions(t, apply(s.failedOver()).Did(t, acctest.NoOp).Warnings, "waits for its workload to be removed", remove(s.east))
	mentions(t, apply(s.arguments(s.east), relocate).Errors, "until its failover has been cleaned up", remove(s.east))
	s.east.Simulate(standin.WorkloadLabel, "")
	s.awaitRest()

	s.west.Simulate(standin.WorkloadLabel, "running")
	apply(s.arguments(s.east), relocate, noWait).Did(t, acctest.Update)
	s.AwaitStep("Relocating", "PreparingFinalSync")
	mentions(t, apply(s.arguments(s.east), relocate, `timeouts { update = "2s" }`).Errors, "if it stays there, "+remove(s.west))
	s.west.Simulate(standin.WorkloadLabel, "")
	apply(s.arguments(s.east), relocate).OK(t)
	s.isAt("Relocated, Completed", s.east)

	// Without Ramen's recipe only a person can go on, so the wait ends at once.
	s.east.Simulate(standin.WorkloadLabel, "running")
	mentions(t, s.resource.Apply(s.arguments(s.west), relocate, inVMs).Errors,
		"waits for its workload to be removed", "delete the application's workload in the namespaces vms on "+s.east.Name, "apply again")
	s.east.Simulate(standin.WorkloadLabel, "")
	s.resource.Apply(s.arguments(s.west), relocate, inVMs).OK(t)
	s.isAt("Relocated, Completed", s.west)
	s.resource.Destroy().OK(t)
	equal(t, "what is left", s.Inspect(), acctest.Snapshot{})
}

func TestObjectProtectionIsComparedByMeaningAndRemovedOnlyIfDeclared(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	home, objects := s.arguments(s.east), func() string { return s.Field("spec", "kubeObjectProtection") }
	s.resource.Apply(home, "kube_object_protection {}").Did(t, acctest.Create)
	equal(t, "an empty block", objects(), "{}")
	s.Patch(`{spec: {kubeObjectProtection: {captureInterval: 9m, kubeObjectSelector: {matchLabels: {a: b}}}}}`)
	every := func(interval string) string {
		return fmt.Sprintf("kube_object_protection { capture_interval = %q }", interval)
	}
	s.resource.Apply(home, every("1h")).Did(t, acctest.Update)
	equal(t, "an update", objects(), `{"captureInterval":"1h0m0s","kubeObjectSelector":{"matchLabels":{"a":"b"}}}`)
	s.env.ResetRequests()
	s.resource.Apply(home, every("60m")).OK(t)
	equal(t, "writes for a respelling", fmt.Sprint(s.env.Writes()), "[]")

	s.resource.Apply(home).Did(t, acctest.Update)
	equal(t, "a removal", objects(), "")
	s.Patch(`{spec: {kubeObjectProtection: {}}}`)
	s.resource.Apply(home, `labels = { a = "b" }`).Did(t, acctest.Update)
	equal(t, "someone else's", objects(), "{}")

	for line, want := range map[string]string{
		every("soon"): "not a length of time", every("0s"): "above zero", `protected_namespaces = []`: "at least one namespace",
		`kube_object_protection { recipe = "vm-recipe" }`:             "<namespace>/<name>",
		`kube_object_protection { recipe_parameters = { A = null } }`: "with no null",
		fmt.Sprintf("protected_namespaces = [%q]", s.Namespace):       "the control's own namespace",
		inVMs: "only a control in Ramen's ops namespace",
	} {
		mentions(t, s.resource.Plan(home, line).Errors, want)
	}
}

func TestAReplacementKeepsEveryField(t *testing.T) {
	t.Parallel()
	s := newDiscoveredSite(t)
	s.Placement.Create(`{metadata: {annotations: {%s}}, spec: {}}`, acctest.NoScheduling)
	s.Create(`{metadata: {labels: {team: db}, annotations: {drplacementcontrol.ramendr.openshift.io/do-not-delete-pvc: "true"}},
 spec: {drPolicyRef: {name: %s}, placementRef: {kind: Placement, name: %s}, pvcSelector: {matchLabels: {app: shop}}, preferredCluster: %s,
 protectedNamespaces: [vms], retainNamespaceSCCAcrossPeers: true,
 kubeObjectProtection: {captureInterval: 9m0s, kubeObjectSelector: {matchLabels: {a: b}}}}}`, s.Policy.Name, s.Name, s.east.Name)
	s.awaitRest()
	fields := func() string {
		return fmt.Sprint(s.Field("spec", "protectedNamespaces"), s.Field("spec", "kubeObjectProtection"), s.Field("spec", "retainNamespaceSCCAcrossPeers"),
			s.Field("metadata", "labels", "team"), s.Field("metadata", "annotations", "drplacementcontrol.ramendr.openshift.io/do-not-delete-pvc"))
	}
	before, birth, given := fields(), s.Inspect().Birth, fmt.Sprintf("placement = %q", s.Name)
	s.resource.Import(s.ImportID()).OK(t)
	equal(t, "the imported namespaces", s.resource.Attribute("protected_namespaces"), "vms")
	s.resource.Apply(s.arguments(s.east), given).Did(t, acctest.Update)
	s.resource.Apply(s.arguments(s.east), given).Did(t, acctest.NoOp)

	renamed := strings.Replace(s.arguments(s.east), s.Name, s.Name+"-2", 1)
	mentions(t, s.resource.Plan(renamed, given).Errors, "would lose settings with its name", "spec.retainNamespaceSCCAcrossPeers")

	first := s.Policy
	s.Policy = s.hub.Policy("hourly", s.east, s.west).Validated("1h")
	mentions(t, s.resource.Apply(s.arguments(s.east), given).Did(t, acctest.Replace).Warnings, "keeps what the configuration does not have", "the label team")
	equal(t, "fields", fields(), before)
	equal(t, "made anew and protected", s.Inspect().Birth != birth && acctest.Holds("Protected")(s.Get()), true)

	// Ramen finishes with the old control before the next run begins.
	s.Policy = first
	declared := []string{s.arguments(s.east), given, inVMs, `kube_object_protection { capture_interval = "9m" }`}
	s.kill(http.MethodDelete, declared...)
	s.Await(func(control *kube.Object) bool { return control == nil || len(control.GetFinalizers()) == 1 })
	s.resource.Apply(declared...).OK(t)
	equal(t, "fields and policy after a kill", fields()+s.Field("spec", "drPolicyRef", "name"), fmt.Sprintf("%s%q", before, first.Name))
	equal(t, "a saved control", s.Saved().Get() != nil, false)
	s.resource.Destroy().OK(t)
	equal(t, "what is left", s.Inspect().Residue, "the Placement")
}

func TestWhatRamenRejectsEndsTheWaitAtOnce(t *testing.T) {
	t.Parallel()
	s := newDiscoveredSite(t)
	// Other tests' replacements are under way in this namespace, and would hold up an application that is not a discovered one.
	usual := s.resource.Settings
	s.resource.Settings = s.roleWithout(func(rule apiserver.Rule) bool { return slices.Equal(rule.Verbs, []string{"list"}) })
	mentions(t, s.resource.Apply(s.arguments(s.east)).Errors, "is rejected by Ramen", "must have protected namespaces", "Correct namespace or protected_namespaces")
	s.resource.Settings = usual
	s.resource.Apply(s.arguments(s.east), inVMs).Did(t, acctest.Replace)
	s.isAt("Deployed, Completed", s.east)
}

func TestTwoControlsNeverProtectTheSameThings(t *testing.T) {
	t.Parallel()
	s := newDiscoveredSite(t)
	s.resource.Apply(s.arguments(s.east), inVMs, machines("db-1")).Did(t, acctest.Create)
	first := s.ImportID()
	s.Application, s.resource = s.hub.Discovered("more", s.Policy), direct(t, s.env, "dr_placement_control")
	refusedByTheApply(t, s.env, s.resource, applying(s.arguments(s.east), inVMs), first+" protects vms")
	s.resource.Apply(s.arguments(s.east), inVMs, machines("db-2")).Did(t, acctest.Create)
	refusedByTheApply(t, s.env, s.resource, applying(s.arguments(s.east), inVMs, machines("db-1")), first+" protects vms")
}
