package standin

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// RamenFinalizer is the hub operator's finalizer on a DRPolicy.
const RamenFinalizer = "drpolicies.ramendr.openshift.io/ramen"

var ramen = schema.GroupVersion{Group: "ramendr.openshift.io", Version: "v1alpha1"}

// Ramen puts the hub operator's finalizer on each DRPolicy, and validates those whose DRClusters exist.
func (g *Group) Ramen() {
	g.run(ramen.WithResource("drpolicies"), func(ctx context.Context, api dynamic.ResourceInterface, policy *object) (bool, error) {
		live := policy.GetDeletionTimestamp() == nil
		if err := setFinalizer(ctx, api, policy, RamenFinalizer, live); err != nil || !live {
			return false, err
		}
		validated, again := condition(policy, "Validated", true, "Succeeded", "drpolicy validated"), false
		clusters, _, _ := unstructured.NestedStringSlice(policy.Object, "spec", "drClusters")
		for _, cluster := range clusters {
			_, err := g.client.Resource(ramen.WithResource("drclusters")).Get(ctx, cluster, metav1.GetOptions{})
			if apierrors.IsNotFound(err) {
				validated, again = condition(policy, "Validated", false, "DRClusterNotFound", fmt.Sprintf("there is no DRCluster %s", cluster)), true
			} else if err != nil {
				return false, err
			}
		}
		return again, setStatus(ctx, api, policy, map[string]any{"conditions": []any{validated}})
	})
}
