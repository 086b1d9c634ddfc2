package standin

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// OpsNamespace is where Ramen, by default, takes the controls of discovered applications.
const OpsNamespace = "ramen-ops"

func protectedNamespaces(found *object) []string {
	namespaces, _, _ := unstructured.NestedStringSlice(found.Object, "spec", "protectedNamespaces")
	return namespaces
}

// discovered is for a control, or for the replication group that Ramen makes of it.
func discovered(found *object) bool { return len(protectedNamespaces(found)) > 0 }

func capturesObjects(found *object) bool {
	_, captures, _ := unstructured.NestedFieldNoCopy(found.Object, "spec", "kubeObjectProtection")
	return captures
}

// checkNamespaces returns the operator's objection to what a control protects, if it has one.
func (h hub) checkNamespaces(ctx context.Context, control, policy *object) (string, error) {
	switch inOps := control.GetNamespace() == OpsNamespace; {
	case !inOps && discovered(control):
		return fmt.Sprintf("drpc in non-admin namespace(%s) cannot have protected namespaces, admin-namespaces: %s", control.GetNamespace(), OpsNamespace), nil
	case !inOps:
		return "", nil
	case !discovered(control):
		return "drpc in admin namespace must have protected namespaces", nil
	case slices.Contains(protectedNamespaces(control), OpsNamespace):
		return "admin namespace cannot be a protected namespace, admin namespace: " + OpsNamespace, nil
	}
	// Like the operator, it reads a cache: the API server's, which is no older than the event that it handles.
	all, err := h.client.Resource(drControls).List(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil || policy == nil {
		return "", err
	}
	for _, other := range all.Items {
		theirs := protectedNamespaces(&other)
		if theirs == nil {
			theirs = []string{other.GetNamespace()}
		}
		if other.GetUID() == control.GetUID() || !overlap(theirs, protectedNamespaces(control)) || separateMachines(control, &other) {
			continue
		}
		if theirPolicy, err := h.get(ctx, drPolicies, "", text(&other, "spec", "drPolicyRef", "name")); err != nil {
			return "", err
		} else if theirPolicy != nil && overlap(clustersOf(theirPolicy), clustersOf(policy)) {
			return fmt.Sprintf("drpc: %s and drpc: %s protect common resources from the same namespace", control.GetName(), other.GetName()), nil
		}
	}
	return "", nil
}

// byMachine reports whether a control has the operator's own recipe for virtual machines.
func byMachine(control *object) bool {
	return text(control, "spec", "kubeObjectProtection", "recipeRef", "name") == "vm-recipe" &&
		text(control, "spec", "kubeObjectProtection", "recipeRef", "namespace") == OpsNamespace
}

func separateMachines(one, other *object) bool {
	parameter := func(control *object, key string) []string {
		values, _, _ := unstructured.NestedStringSlice(control.Object, "spec", "kubeObjectProtection", "recipeParameters", key)
		return values
	}
	return byMachine(one) && byMachine(other) && !slices.ContainsFunc([]string{"PROTECTED_VMS", "K8S_RESOURCE_SELECTOR", "PVC_RESOURCE_SELECTOR"},
		func(key string) bool { return overlap(parameter(one, key), parameter(other, key)) })
}

func overlap(one, other []string) bool {
	return slices.ContainsFunc(one, func(entry string) bool { return slices.Contains(other, entry) })
}
