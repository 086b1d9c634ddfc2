package acctest

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/drplacement"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// NoScheduling is the annotation, as an entry of a YAML map, with which a Placement is left to Ramen.
const NoScheduling = `cluster.open-cluster-management.io/experimental-scheduling-disable: "true"`

// Application is a DRPlacementControl, and the Placement of the same name.
type Application struct {
	KubeObject
	Placement KubeObject
	Policy    DRPolicy
}

// NewDRPlacementControl returns an application under a validated policy of its own.
func NewDRPlacementControl(t *testing.T, env *sandboxtest.Env) Object {
	t.Helper()
	return newApplication(t, env)
}

func newApplication(t *testing.T, env *sandboxtest.Env) Application {
	t.Helper()
	hub := NewDRHub(t, env)
	return hub.Application("0", hub.Policy("1", hub.Cluster("2", "one"), hub.Cluster("3", "other")).Validated("5m"))
}

// Application returns one named shop, which does not exist yet, in a new namespace.
func (h DRHub) Application(suffix string, policy DRPolicy) Application {
	h.t.Helper()
	application := applicationIn(policy, h.Name(suffix), "shop")
	application.must(apiserver.Admin{Interface: h.env.Kubernetes.Client}.AddNamespace(h.t.Context(), application.Namespace))
	return application
}

var placements = schema.GroupVersionResource{Group: "cluster.open-cluster-management.io", Version: "v1beta1", Resource: "placements"}

func applicationIn(policy DRPolicy, namespace, name string) Application {
	application := Application{
		KubeObject: NewKubeObject(policy.t, policy.env, DRPlacementControls, "DRPlacementControl", namespace, name),
		Placement:  NewKubeObject(policy.t, policy.env, placements, "Placement", namespace, name), Policy: policy,
	}
	policy.t.Cleanup(application.Remove)
	return application
}

// Saved is the Placement on which a replacement keeps the old control.
func (a Application) Saved() KubeObject {
	return NewKubeObject(a.t, a.env, placements, "Placement", a.Namespace, "reconcile-replaced-"+a.Name)
}

// Arguments implements Object.
func (a Application) Arguments(content Content) string {
	return fmt.Sprintf(`
  namespace         = %q
  name              = %q
  dr_policy         = %q
  pvc_selector      = { match_labels = { app = "shop" } }
  preferred_cluster = %q
  labels            = { content = %[5]q }
  annotations       = { content = %[5]q }
`, a.Namespace, a.Name, a.Policy.Name, a.Policy.Clusters[0], content)
}

// ImportID implements Object.
func (a Application) ImportID() string { return a.Namespace + "/" + a.Name }

// Plant implements Object. It makes the application as another state of this provider would.
func (a Application) Plant(content Content, marker string) {
	a.t.Helper()
	a.Placement.Create(`{metadata: {labels: {app.kubernetes.io/managed-by: %s}, annotations: {%s}}, spec: {}}`, kube.Manager, NoScheduling)
	a.Create(`{metadata: {finalizers: [%q], annotations: {content: %[2]s}, labels: {content: %[2]s, %s}}, spec: {drPolicyRef: {name: %s},
 placementRef: {kind: Placement, name: %s}, pvcSelector: {matchLabels: {app: shop}}, preferredCluster: %s}}`,
		drplacement.Finalizer, content, markerLabel(marker), a.Policy.Name, a.Name, a.Policy.Clusters[0])
	a.AwaitStep("Deployed", "Completed")
	a.Await(Holds("Protected"))
}

// Step returns Ramen's phase and progression, and the cluster that it has placed the application on.
func (a Application) Step() string { return stepOf(a.Get()) }

func stepOf(control *unstructured.Unstructured) string {
	phase, cluster := fieldOf(control, "status", "phase"), fieldOf(control, "metadata", "annotations", drplacement.AnnotationPrefix+"last-app-deployment-cluster")
	if cluster == "" && phase == `"Deployed"` {
		cluster = fieldOf(control, "status", "preferredDecision", "clusterName")
	}
	return strings.ReplaceAll(fmt.Sprintf("%s, %s on %s", phase, fieldOf(control, "status", "progression"), cluster), `"`, "")
}

// AwaitStep waits for a phase and a progression.
func (a Application) AwaitStep(phase, progression string) {
	a.t.Helper()
	a.Await(func(control *unstructured.Unstructured) bool {
		return strings.HasPrefix(stepOf(control), phase+", "+progression)
	})
}

// Fill implements Object.
func (a Application) Fill(content Content) {
	a.t.Helper()
	a.Patch(`{metadata: {labels: {content: %[1]s}, annotations: {content: %[1]s}}}`, content)
}

// Remove implements Object.
func (a Application) Remove() {
	a.t.Helper()
	a.KubeObject.Remove()
	a.Placement.Remove()
}

// Inspect implements Object. A Placement that outlives the control is residue.
func (a Application) Inspect() Snapshot {
	a.t.Helper()
	return a.inspectAt(func(Content) string { return deployed })
}

const deployed = "Deployed, Completed"

// inspectAt takes the phase and the progression that belong to each content.
func (a Application) inspectAt(step func(Content) string) Snapshot {
	a.t.Helper()
	control, placed := a.Get(), a.Placement.Get() != nil
	if control == nil && a.Saved().Get() != nil {
		return Snapshot{Residue: "the saved control"}
	} else if control == nil {
		return Snapshot{Residue: map[bool]string{true: "the Placement"}[placed]}
	}
	snapshot := kubeSnapshot(control)
	snapshot.Content = Content(control.GetLabels()["content"])
	if string(snapshot.Content) != control.GetAnnotations()["content"] || !placed || stepOf(control) != step(snapshot.Content)+" on "+a.Policy.Clusters[0] {
		snapshot.Content = Content(fmt.Sprintf("%s, Placement %t, metadata %s", stepOf(control), placed, fieldOf(control, "metadata")))
	}
	return snapshot
}

// PlantBystander implements Object.
func (a Application) PlantBystander(marker string) Object {
	a.t.Helper()
	other := applicationIn(a.Policy, a.Namespace, sandboxtest.UniqueName("other"))
	other.Plant(First, marker)
	return other
}
