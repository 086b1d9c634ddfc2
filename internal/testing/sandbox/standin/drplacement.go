package standin

import (
	"cmp"
	"context"
	"fmt"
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
	if problem := checkControl(control, placement, policy); problem != "" {
		s.set("Available", false, "Error", problem)
		return true, s.save(ctx, api)
	}
	if metav1.GetControllerOf(control) == nil {
		return true, h.bind(ctx, api, control, placement)
	}

	m := &move{hub: h, status: s, policy: policy, current: control.GetAnnotations()[clusterAnnotation]}
	if again = !m.step(ctx); m.current != control.GetAnnotations()[clusterAnnotation] {
		if err := h.place(ctx, api, control, m.current); err != nil {
			return false, err
		}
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
	annotate(control, controlPrefix+"app-namespace", control.GetNamespace())
	if err := takeUp(ctx, api, control, controlFinalizer); err != nil {
		return err
	}
	control.SetOwnerReferences(append(control.GetOwnerReferences(), *metav1.NewControllerRef(placement, ocm.WithKind("Placement"))))
	_, err := api.Update(ctx, control, metav1.UpdateOptions{})
	return err
}

// place says where the application is to run: on the control, and in the Placement's decision.
func (h hub) place(ctx context.Context, api dynamic.ResourceInterface, control *object, cluster string) error {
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
	chosen := map[string]any{"decisions": []any{map[string]any{"clusterName": cluster, "reason": cluster}}}
	if err := setStatus(ctx, decisionAPI, decision, chosen); err != nil {
		return err
	}
	annotate(control, clusterAnnotation, cluster)
	annotate(control, controlPrefix+"last-action", text(control, "spec", "action"))
	updated, err := api.Update(ctx, control, metav1.UpdateOptions{})
	if err == nil {
		*control = *updated
	}
	return err
}

// finalizeControl waits for the policy's clusters, which have to give up their replication groups.
func (h hub) finalizeControl(ctx context.Context, api dynamic.ResourceInterface, control, placement, policy *object) (again bool, err error) {
	if !slices.Contains(control.GetFinalizers(), controlFinalizer) {
		return false, nil
	}
	if s := statusOf(control); s.text("phase") != "Deleting" {
		s.fields["phase"], s.fields["progression"], s.fields["observedGeneration"] = "Deleting", "Deleting", control.GetGeneration()
		return false, s.save(ctx, api)
	}
	if policy == nil || slices.ContainsFunc(clustersOf(policy), func(cluster string) bool { return h.down(ctx, cluster) }) {
		return true, nil
	}
	if placement != nil {
		if err := setFinalizer(ctx, h.client.Resource(placements).Namespace(placement.GetNamespace()), placement, controlFinalizer, false); err != nil {
			return true, err
		}
	}
	return false, setFinalizer(ctx, api, control, controlFinalizer, false)
}

func annotate(found *object, key, value string) {
	_ = unstructured.SetNestedField(found.Object, value, "metadata", "annotations", key)
}
