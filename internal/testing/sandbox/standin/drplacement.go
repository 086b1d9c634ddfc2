package standin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

const (
	controlFinalizer  = "drpc.ramendr.openshift.io/finalizer"
	controlPrefix     = "drplacementcontrol.ramendr.openshift.io/"
	clusterAnnotation = controlPrefix + "last-app-deployment-cluster"
	ocmPrefix         = "cluster.open-cluster-management.io/"
)

var (
	ocm        = schema.GroupVersion{Group: "cluster.open-cluster-management.io", Version: "v1beta1"}
	placements = ocm.WithResource("placements")
	decisions  = ocm.WithResource("placementdecisions")
)

func (h hub) reconcileControl(ctx context.Context, api dynamic.ResourceInterface, control *object) (again bool, err error) {
	if h.restores.underWay(control) && text(control, "status", "progression") == "WaitForReadiness" {
		return true, nil
	}
	placement, err := h.get(ctx, placements, control.GetNamespace(), text(control, "spec", "placementRef", "name"))
	if err != nil {
		return false, err
	}
	policy, err := h.get(ctx, drPolicies, "", text(control, "spec", "drPolicyRef", "name"))
	if err != nil {
		return false, err
	}
	if control.GetDeletionTimestamp() != nil {
		return h.finalizeControl(ctx, api, control, placement, policy)
	}

	s := statusOf(control)
	if s.conditions() == nil {
		s.set("Available", true, "Initiating", "Initialization")
		s.set("PeerReady", true, "Initiating", "Initialization")
		s.set("Protected", false, "Unknown", "Initialization")
	}
	problem, err := h.checkNamespaces(ctx, control, policy)
	if err != nil {
		return false, err
	}
	m, again := &move{hub: h, status: s, policy: policy}, true
	notes := control.GetAnnotations()
	switch problem = cmp.Or(problem, checkControl(control, placement, policy)); {
	case problem != "":
		s.set("Available", false, "Error", problem)
	case metav1.GetControllerOf(control) == nil:
		return true, h.bind(ctx, api, control, placement)
	default:
		decided := m.decisions()
		if again = !m.step(ctx); !reflect.DeepEqual(decided, m.decisions()) {
			err = h.decide(ctx, control, m.decisions())
		}
	}
	if err == nil && !maps.Equal(notes, control.GetAnnotations()) {
		s.of, err = api.Update(ctx, control, metav1.UpdateOptions{})
	}
	if err != nil {
		return false, err
	}
	// Every condition takes the new generation, whether or not anything has moved.
	for _, entry := range s.conditions() {
		if condition, ok := entry.(map[string]any); ok {
			condition["observedGeneration"] = control.GetGeneration()
		}
	}
	return again, s.save(ctx, api)
}

func checkControl(control, placement, policy *object) string {
	switch {
	case placement == nil:
		return fmt.Sprintf("PlacementRule.apps.open-cluster-management.io %q not found", text(control, "spec", "placementRef", "name"))
	case cmp.Or(placement.GetAnnotations()[ocmPrefix+"experimental-scheduling-disable"], "false") == "false":
		return fmt.Sprintf("placement %s must be disabled in order for Ramen to be the scheduler", placement.GetName())
	case policy == nil:
		return fmt.Sprintf("failed to get DRPolicy DRPolicy.ramendr.openshift.io %q not found", text(control, "spec", "drPolicyRef", "name"))
	case policy.GetDeletionTimestamp() != nil:
		return fmt.Sprintf("drPolicy '%s' referred by the DRPC is deleted, DRPC reconciliation would fail", policy.GetName())
	case !statusOf(policy).holds("Validated"):
		return fmt.Sprint("DRPolicy not valid ", cmp.Or[any](statusOf(policy).condition("Validated")["message"], "validated condition absent"))
	default:
		return ""
	}
}

// bind ties a control to its Placement, which becomes its controller. One that names another control is left alone.
func (h hub) bind(ctx context.Context, api dynamic.ResourceInterface, control, placement *object) error {
	if owner := placement.GetAnnotations()[controlPrefix+"drpc-name"]; owner != "" && owner != control.GetName() {
		return nil
	}
	annotate(placement, controlPrefix+"drpc-name", control.GetName())
	annotate(placement, controlPrefix+"drpc-namespace", control.GetNamespace())
	if err := setFinalizer(ctx, h.client.Resource(placements).Namespace(placement.GetNamespace()), placement, controlFinalizer, true); err != nil {
		return err
	}
	annotate(control, controlPrefix+"app-namespace", cmp.Or(control.GetAnnotations()[controlPrefix+"app-namespace"], control.GetNamespace()))
	if err := takeUp(ctx, api, control, controlFinalizer); err != nil {
		return err
	}
	control.SetOwnerReferences(append(control.GetOwnerReferences(), *metav1.NewControllerRef(placement, ocm.WithKind("Placement"))))
	_, err := api.Update(ctx, control, metav1.UpdateOptions{})
	return err
}

// decide writes the Placement's decision.
func (h hub) decide(ctx context.Context, control *object, chosen []any) error {
	placement := text(control, "spec", "placementRef", "name")
	decisionAPI, name := h.client.Resource(decisions).Namespace(control.GetNamespace()), placement+"-decision-1"
	decision, err := h.get(ctx, decisions, control.GetNamespace(), name)
	if decision == nil && err == nil {
		decision = &object{}
		decision.SetGroupVersionKind(ocm.WithKind("PlacementDecision"))
		decision.SetName(name)
		decision.SetLabels(map[string]string{ocmPrefix + "placement": placement})
		decision, err = decisionAPI.Create(ctx, decision, metav1.CreateOptions{})
	}
	if err != nil {
		return err
	}
	if owners := control.GetOwnerReferences(); !reflect.DeepEqual(decision.GetOwnerReferences(), owners) {
		decision.SetOwnerReferences(owners)
		if decision, err = decisionAPI.Update(ctx, decision, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	return setStatus(ctx, decisionAPI, decision, map[string]any{"decisions": chosen})
}

// finalizeControl waits for the policy's clusters, which have to give up their replication groups. It passes over
// one whose DRCluster is being deleted.
func (h hub) finalizeControl(ctx context.Context, api dynamic.ResourceInterface, control, placement, policy *object) (again bool, err error) {
	if !slices.Contains(control.GetFinalizers(), controlFinalizer) {
		return false, nil
	}
	if s := statusOf(control); s.text("phase") != "Deleting" {
		s.fields["phase"], s.fields["progression"], s.fields["observedGeneration"] = "Deleting", "Deleting", control.GetGeneration()
		return false, s.save(ctx, api)
	}
	awaited := func(name string) bool {
		cluster, _ := h.get(ctx, drClusters, "", name)
		givenUp := cluster != nil && cluster.GetDeletionTimestamp() != nil
		return !givenUp && h.down(ctx, name)
	}
	if policy == nil || slices.ContainsFunc(clustersOf(policy), awaited) {
		return true, nil
	}
	if placement != nil {
		delete(h.groups, placement.GetUID())
		if err := setFinalizer(ctx, h.client.Resource(placements).Namespace(placement.GetNamespace()), placement, controlFinalizer, false); err != nil {
			return true, err
		}
	}
	return false, setFinalizer(ctx, api, control, controlFinalizer, false)
}

func annotate(found *object, key, value string) {
	_ = unstructured.SetNestedField(found.Object, value, "metadata", "annotations", key)
}
