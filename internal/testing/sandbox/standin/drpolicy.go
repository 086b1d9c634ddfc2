package standin

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
)

// RamenFinalizer is the hub operator's finalizer on a DRPolicy.
const RamenFinalizer = "drpolicies.ramendr.openshift.io/ramen"

const conflictFound = "DRPolicyConflictFound"

// reconcilePolicy says Validated first, then finds the peer classes, and only then looks for a conflict.
func (h hub) reconcilePolicy(ctx context.Context, api dynamic.ResourceInterface, policy *object) (again bool, err error) {
	if policy.GetDeletionTimestamp() != nil {
		return h.finalizePolicy(ctx, api, policy)
	}
	s := statusOf(policy)
	if reason, message, err := h.checkClusters(ctx, clustersOf(policy)); err != nil {
		return false, err
	} else if reason != "" {
		s.set("Validated", false, reason, message)
		return true, s.save(ctx, api)
	}
	if err := takeUp(ctx, api, policy, RamenFinalizer); err != nil {
		return false, err
	}
	if !s.holds("Validated") && s.condition("Validated")["reason"] != conflictFound {
		s.set("Validated", true, "Succeeded", "drpolicy validated")
		return false, s.save(ctx, api)
	}
	if !sharesStorage(policy) && len(peerClasses(policy, "async")) == 0 {
		if found, err := h.findPeers(ctx, s); err != nil {
			return false, err
		} else if found {
			return false, s.save(ctx, api)
		}
	}

	others, err := h.policiesNaming(ctx, clustersOf(policy)...)
	if err != nil {
		return false, err
	}
	s.set("Validated", true, "Succeeded", "drpolicy validated")
	for _, other := range others {
		newer := other.GetCreationTimestamp().After(policy.GetCreationTimestamp().Time)
		if other.GetName() != policy.GetName() && !newer && (sharesStorage(policy) || sharesStorage(&other)) {
			s.set("Validated", false, conflictFound, fmt.Sprintf("validate managed cluster in drpolicy failed: "+
				"drpolicy: %s has overlapping clusters with another drpolicy %s", policy.GetName(), other.GetName()))
			break
		}
	}
	return !s.holds("Validated"), s.save(ctx, api)
}

func (h hub) checkClusters(ctx context.Context, clusters []string) (reason, message string, err error) {
	validated := false
	for _, name := range clusters {
		cluster, err := h.get(ctx, drClusters, "", name)
		if cluster == nil {
			return "DRClusterNotFound", fmt.Sprintf("failed to find DRClusters specified in policy (%v)", clusters), err
		}
		validated = validated || statusOf(cluster).holds("Validated")
	}
	if !validated {
		return "DRClustersUnavailable", fmt.Sprintf("none of the DRClusters are validated (%v)", clusters), nil
	}
	return "", "", nil
}

// findPeers goes by the clusters' storage. Without an interval, separate storage gives no class.
func (h hub) findPeers(ctx context.Context, s status) (found bool, err error) {
	var ids, storage []any
	for _, name := range clustersOf(s.of) {
		managed, err := h.get(ctx, apiserver.ManagedClusters, "", name)
		if managed == nil {
			return false, err
		}
		ids, storage = append(ids, name), append(storage, managed.GetLabels()[apiserver.StorageLabel])
	}
	mode := "async"
	if storage = slices.Compact(storage); len(storage) == 1 {
		mode = "sync"
	} else if text(s.of, "spec", "schedulingInterval") == "" {
		return false, nil
	}
	s.fields[mode] = map[string]any{"peerClasses": []any{map[string]any{"storageClassName": storageClass, "storageID": storage, "clusterIDs": ids}}}
	return true, nil
}

func (h hub) finalizePolicy(ctx context.Context, api dynamic.ResourceInterface, policy *object) (again bool, err error) {
	controls, err := h.client.Resource(drControls).List(ctx, metav1.ListOptions{})
	if err != nil || slices.ContainsFunc(controls.Items, func(control object) bool {
		return text(&control, "spec", "drPolicyRef", "name") == policy.GetName()
	}) {
		return true, err
	}
	return false, setFinalizer(ctx, api, policy, RamenFinalizer, false)
}
