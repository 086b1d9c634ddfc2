package standin

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
)

var (
	ramen      = schema.GroupVersion{Group: "ramendr.openshift.io", Version: "v1alpha1"}
	drClusters = ramen.WithResource("drclusters")
	drPolicies = ramen.WithResource("drpolicies")
	drControls = ramen.WithResource("drplacementcontrols")
)

// Ramen answers for the hub operator and the clusters behind it. Like the operator it writes one step at a time,
// and each write brings the object back for the next.
func (g *Group) Ramen() {
	h := hub{client: g.client, restores: &restores{ends: map[string]time.Time{}}, groups: map[types.UID]primary{}}
	// A control is looked at again when a cluster or a policy changes.
	changed := make(chan struct{}, 1)
	announce := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	g.run(apiserver.ManagedClusters, func(ctx context.Context, api dynamic.ResourceInterface, managed *object) (bool, error) {
		h.restores.restart()
		announce()
		return false, register(ctx, api, managed)
	})
	g.run(drClusters, h.reconcileCluster)
	g.run(drPolicies, func(ctx context.Context, api dynamic.ResourceInterface, policy *object) (bool, error) {
		if policy.GetDeletionTimestamp() != nil {
			announce()
		}
		return h.reconcilePolicy(ctx, api, policy)
	})
	g.runAndRevisit(drControls, h.reconcileControl, changed)
}

type hub struct {
	client   dynamic.Interface
	restores *restores
	// groups needs no lock, since controls are reconciled one at a time.
	groups map[types.UID]primary
}

// get returns nil for an object that is absent.
func (h hub) get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*object, error) {
	found, err := h.client.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return found, err
}

// cluster returns a ManagedCluster. One that cannot be read is down.
func (h hub) cluster(ctx context.Context, name string) *object {
	managed, _ := h.get(ctx, apiserver.ManagedClusters, "", name)
	if managed == nil {
		managed = &object{}
		managed.SetLabels(map[string]string{apiserver.DownLabel: ""})
	}
	return managed
}

// down reports whether a managed cluster does not answer.
func (h hub) down(ctx context.Context, cluster string) bool { return isDown(h.cluster(ctx, cluster)) }

func (h hub) policiesNaming(ctx context.Context, clusters ...string) ([]object, error) {
	all, err := h.client.Resource(drPolicies).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all.Items, func(policy object) bool {
		return !slices.ContainsFunc(clustersOf(&policy), func(cluster string) bool { return slices.Contains(clusters, cluster) })
	}), nil
}

func clustersOf(policy *object) []string {
	clusters, _, _ := unstructured.NestedStringSlice(policy.Object, "spec", "drClusters")
	return clusters
}

func peerClasses(policy *object, mode string) []any {
	classes, _, _ := unstructured.NestedSlice(policy.Object, "status", mode, "peerClasses")
	return classes
}

func sharesStorage(policy *object) bool { return len(peerClasses(policy, "sync")) > 0 }

// takeUp puts on an object what the operator does before all else.
func takeUp(ctx context.Context, api dynamic.ResourceInterface, found *object, finalizer string) error {
	if !slices.Contains(found.GetFinalizers(), finalizer) {
		_ = unstructured.SetNestedField(found.Object, "ramen", "metadata", "labels", "cluster.open-cluster-management.io/backup")
	}
	return setFinalizer(ctx, api, found, finalizer, true)
}
