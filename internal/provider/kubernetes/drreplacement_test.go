package kubernetes_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
	"terraform-provider-reconcile/internal/testing/acctest"
)

const (
	controlType    = "reconcile_dr_placement_control"
	controlAddress = controlType + ".shop"
	whileTainted   = "cannot be renamed while it is tainted"
)

func TestAReplacementIsRefusedWhileItMayMoveTheApplication(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	w := acctest.NewWorkspace(t, s.env)
	// Each edit of the revision makes all of the output unknown.
	configure := func(revision int, unknown ...string) {
		arguments := s.arguments(s.east)
		for _, value := range unknown {
			arguments = strings.Replace(arguments, fmt.Sprintf("%q", value), fmt.Sprintf("terraform_data.site.output[%q]", value), 1)
		}
		input := fmt.Sprintf("input = { for value in [%q, %q, %q, \"%d\"] : value => value }", s.Namespace, s.Policy.Name, s.east.Name, revision)
		w.Write("shop.tf", acctest.ResourceBlock("terraform_data", "site", input), acctest.ResourceBlock(controlType, "shop", arguments))
	}
	configure(1)
	w.Init()
	w.Apply()
	s.Patch(`{spec: {action: Failover, failoverCluster: %s}}`, s.west.Name)
	s.AwaitStep("FailedOver", "Completed")
	birth := s.Inspect().Birth

	const refusal = "cannot be replaced and moved at once"
	configure(2, s.Namespace)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), refusal, "runs on "+s.west.Name)
	configure(2, s.east.Name)
	acctest.WantText(t, w.Fails("apply", "-auto-approve", "-replace="+controlAddress), refusal, "not known until apply")
	configure(2, s.Policy.Name, s.east.Name)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), refusal, "not known until apply", "-target")

	w.Must("apply", "-auto-approve", "-target=terraform_data.site")
	w.WantEmptyPlan()
	s.isAt("FailedOver, Completed", s.west)
	equal(t, "the control", s.Inspect().Birth, birth)
}

func TestAReplacementThatWouldHaveNoPlacementEndsNoProtection(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	w := acctest.NewWorkspace(t, s.env)
	configure := func(lines ...string) { w.Write("shop.tf", acctest.ResourceBlock(controlType, "shop", lines...)) }
	// Generated configuration names the Placement that the resource has made.
	const own, lost = `placement = "shop"`, "would lose its Placement"
	arguments := s.arguments(s.east)
	reselected := strings.Replace(arguments, `app = "shop"`, `app = "web"`, 1)
	configure(arguments)
	w.Init()
	w.Apply()
	birth := s.Inspect().Birth

	configure(renamed(arguments), own)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), lost, "Take placement out")
	configure(renamed(arguments))
	acctest.WantText(t, w.Must("plan"), "Its Placement shop is deleted too")
	configure(arguments, `placement = "shpo"`)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), "Placement shpo does not exist", "-target")
	w.Write("shop.tf", acctest.ResourceBlock("terraform_data", "name", `input = "shop"`),
		acctest.ResourceBlock(controlType, "shop", arguments, "placement = terraform_data.name.output"))
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), lost, "not known until apply")
	configure(arguments, own)
	w.WantEmptyPlan()
	w.Must("taint", controlAddress)
	acctest.WantText(t, w.Fails("apply", "-auto-approve", "-refresh=false"), "plan with a refresh")
	configure(renamed(s.arguments(s.west)))
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), whileTainted, "runs on "+s.east.Name, "terraform untaint")
	configure(strings.Replace(arguments, s.Policy.Name, "misspelt", 1))
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), "DR policy misspelt does not exist")
	equal(t, "the control", s.Inspect().Birth, birth)

	// Whatever deploys through the Placement would remove the application with it.
	placement := s.Placement.Get().GetUID()
	replace := func(cause string, args ...string) {
		t.Helper()
		birth = s.Inspect().Birth
		w.Must(append([]string{"apply", "-auto-approve"}, args...)...)
		s.isAt("Deployed, Completed", s.east)
		equal(t, "a new control after "+cause, s.Inspect().Birth != birth, true)
		equal(t, "the Placement after "+cause, s.Placement.Get().GetUID(), placement)
	}
	configure(arguments)
	acctest.WantText(t, w.Must("plan"), "will be unprotected until", "After a taint, its Placement shop stays")
	replace("a taint")
	replace("-replace", "-replace="+controlAddress)
	configure(reselected, own)
	replace("an edit")
}

// otherPlacement makes one that has chosen no cluster, and returns the argument that names it.
func (s *site) otherPlacement() string {
	s.t.Helper()
	other := s.Placement
	other.Name = "other"
	other.Create(`{metadata: {annotations: {%s}}, spec: {}}`, acctest.NoScheduling)
	return `placement = "other"`
}

func TestAReplacementThatNamesAnotherPlacementDeletesItsOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	s.protect()
	named := s.otherPlacement()
	mentions(t, s.resource.Plan(s.arguments(s.west), named).Errors, "cannot be replaced and moved at once", "Placement shop is deleted", "a resource of its own")
	s.resource.Apply(s.arguments(s.east), named).Did(t, acctest.Replace)
	equal(t, "its Placement", s.Field("spec", "placementRef", "name"), `"other"`)
	equal(t, "the old Placement is gone", s.Placement.Get() == nil, true)
}

func TestAReplacementStaysWithThePlacementThatItWasGiven(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	const given = `placement = "shop"`
	s.Placement.Create(`{metadata: {annotations: {%s}}, spec: {}}`, acctest.NoScheduling)
	s.Name = "protection"
	s.resource.Apply(s.arguments(s.east), given).Did(t, acctest.Create)
	reselected := strings.Replace(s.arguments(s.east), `app = "shop"`, `app = "web"`, 1)
	mentions(t, s.resource.Plan(reselected).Errors, "would lose its Placement", given)
	s.resource.Apply(reselected, given).Did(t, acctest.Replace)
	equal(t, "its Placement", s.Field("spec", "placementRef", "name"), `"shop"`)
}

func TestAnApplicationMovesToANewPolicyOnceThatExists(t *testing.T) {
	t.Parallel()
	s := newStack(t, "other")
	old := policyBlock("old", s.policy.Name, "5m")
	s.Init(s.clusters(""), old, s.shop("old", ""))
	s.Apply()
	hourly := strings.Replace(policyBlock("hourly", s.policy.Name+"-hourly", "1h"), `"1h"`, "terraform_data.interval.output", 1)
	s.Write("main.tf", s.clusters(""), old, hourly, s.shop("hourly", ""), acctest.ResourceBlock("terraform_data", "interval", `input = "1h"`))
	acctest.WantText(t, s.Fails("plan"), "needs an object that is missing", "-target")
	s.Must("apply", "-auto-approve", "-target=reconcile_dr_policy.hourly")
	s.Apply()
	equal(t, "policy", s.application.Field("spec", "drPolicyRef", "name"), fmt.Sprintf("%q", s.policy.Name+"-hourly"))
	s.destroy(t)
}

// forbidLabel has the API server deny each new control in the site's namespace that has a label.
func (s *site) forbidLabel(key string) {
	s.t.Helper()
	admission := schema.GroupVersion{Group: "admissionregistration.k8s.io", Version: "v1"}
	policy := acctest.NewKubeObject(s.t, s.env, admission.WithResource("validatingadmissionpolicies"), "ValidatingAdmissionPolicy", "", s.Namespace)
	binding := acctest.NewKubeObject(s.t, s.env, admission.WithResource("validatingadmissionpolicybindings"), "ValidatingAdmissionPolicyBinding", "", s.Namespace)
	policy.Create(`{spec: {matchConstraints: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}},
 resourceRules: [{apiGroups: [ramendr.openshift.io], apiVersions: ["*"], resources: [drplacementcontrols], operations: [CREATE]}]},
 validations: [{expression: "!('%s' in object.metadata.?labels.orValue({}))", reason: Forbidden, message: "no label %[2]s"}]}}`, s.Namespace, key)
	binding.Create(`{spec: {policyName: %s, validationActions: [Deny]}}`, policy.Name)
	s.t.Cleanup(policy.Remove)
	s.t.Cleanup(binding.Remove)

	probe := ramen.Controls.Named(s.Namespace, "probe").Blank()
	probe.SetLabels(map[string]string{key: "a"})
	probe.Object["spec"] = s.Get().Object["spec"]
	client := connect(s.env.Kubernetes.KubernetesAccess)
	s.Await(func(*kube.Object) bool { return client.Rehearse(s.t.Context(), ramen.Controls, probe) != nil })
}

func TestAReplacementThatTheHubWouldDenyLosesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	const legacy = `labels = { legacy = "a" }`
	s.protect()
	s.Patch(`{metadata: {labels: {legacy: a, team: db}}}`)
	s.forbidLabel("legacy")
	birth, reselected := s.Inspect().Birth, strings.Replace(s.arguments(s.east), `app = "shop"`, `app = "web"`, 1)
	s.resource.Settings += "\nstrict = false"
	mentions(t, s.resource.Apply(reselected).Errors, "cannot be protected again", "no label legacy")
	equal(t, "the control", s.Inspect().Birth, birth)

	// A label that is taken out of the configuration is not kept.
	s.resource.Apply(s.arguments(s.east), legacy).OK(t)
	mentions(t, s.resource.Plan(reselected, legacy).Errors, "no label legacy")
	s.resource.Apply(reselected).Did(t, acctest.Replace)
	equal(t, "labels", s.Field("metadata", "labels", "legacy")+s.Field("metadata", "labels", "team"), `"db"`)
}
