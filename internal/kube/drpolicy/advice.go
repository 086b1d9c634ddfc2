package drpolicy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
)

func (d driver) Advise(ctx context.Context, decision engine.Decision, want Spec, _ *object) ([]engine.Notice, error) {
	switch action := decision.Action; {
	case action == engine.ActionDelete:
		return d.adviseOfUsers(ctx, want)
	case action == engine.ActionRelease || action == engine.ActionWait || action == engine.ActionNothing && decision.Reason != "":
		return nil, nil
	default:
		return d.adviseOfConflicts(ctx, want)
	}
}

func (d driver) adviseOfUsers(ctx context.Context, want Spec) ([]engine.Notice, error) {
	all, err := d.client.SharedList(ctx, placements.In(""))
	applications := users(all, want.Name)
	if len(applications) == 0 {
		return nil, err
	}
	return []engine.Notice{{
		Summary: "DR policy is in use",
		Detail:  fmt.Sprintf("The apply will be refused if this still holds. %s: %v.", want.Name, inUse(applications)),
	}}, nil
}

func (d driver) checkUnused(ctx context.Context, name string) error {
	all, err := d.client.List(ctx, placements.In(""))
	if applications := users(all, name); len(applications) > 0 {
		return inUse(applications)
	}
	return err
}

func inUse(applications []string) error {
	return fmt.Errorf("deleting it would stop the failover of the applications whose DRPlacementControls use it:\n  - %s\n"+
		`Move them to another policy or remove their protection first, or set on_destroy = "detach" to leave the policy`,
		strings.Join(applications, "\n  - "))
}

// users names the DRPlacementControls that use a policy.
func users(placements []*kube.Object, policy string) []string {
	var names []string
	for _, placement := range placements {
		if used, _, _ := unstructured.NestedString(placement.Object, "spec", "drPolicyRef", "name"); used == policy {
			names = append(names, placement.GetNamespace()+"/"+placement.GetName())
		}
	}
	return names
}

func (d driver) adviseOfConflicts(ctx context.Context, want Spec) ([]engine.Notice, error) {
	if !want.metro() || want.IntervalUnknown {
		return nil, nil
	}
	all, err := decodeAll(d.client.SharedList(ctx, policies.In("")))
	if err != nil {
		return nil, err
	}
	var conflicts []string
	for _, other := range all {
		shared := slices.DeleteFunc(want.clusters(), func(cluster string) bool { return !slices.Contains(other.Content.Clusters, cluster) })
		if len(shared) > 0 && other.Content.metro() && other.Object.GetName() != want.Name && !kube.Terminating(other.Object) {
			conflicts = append(conflicts, fmt.Sprintf("%s, on %s", other.Object.GetName(), strings.Join(shared, " and ")))
		}
	}
	if len(conflicts) == 0 {
		return nil, nil
	}
	return []engine.Notice{{
		Summary: "Metro DR policies share a cluster",
		Detail: fmt.Sprintf("%s replicates synchronously, and so do these policies:\n  - %s\n"+
			"Ramen does not validate two such policies on one cluster (DRPolicyConflictFound). "+
			"Give this one a scheduling_interval or other clusters, or remove the other.", want.Name, strings.Join(conflicts, "\n  - ")),
	}}, nil
}
