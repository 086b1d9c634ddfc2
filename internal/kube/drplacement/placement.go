package drplacement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// Finalizer keeps a control until the Placement that it owns has been deleted. The control is made first and goes
// last, so that no destroy leaves a Placement that nothing leads to.
const Finalizer = kube.Prefix + "placement"

const (
	ocmGroup            = "cluster.open-cluster-management.io"
	noSchedulingMark    = ocmGroup + "/experimental-scheduling-disable"
	placementLabel      = ocmGroup + "/placement"
	controlAnnotation   = AnnotationPrefix + "drpc-name"
	ramenFinalizer      = "drpc.ramendr.openshift.io/finalizer"
	retainedForFailover = "RetainedForFailover"
)

var (
	placements = ocmKind(ocmGroup, "v1beta1", "Placement")
	decisions  = ocmKind(ocmGroup, "v1beta1", "PlacementDecision")
	// rules is what Placement replaced. Ramen still takes one.
	rules = ocmKind("apps.open-cluster-management.io", "v1", "PlacementRule")
)

func ocmKind(group, version, name string) kube.Kind {
	resource := schema.GroupVersionResource{Group: group, Version: version, Resource: strings.ToLower(name) + "s"}
	return kube.Kind{Resource: resource, Name: name, ProvidedBy: "the Open Cluster Management hub"}
}

// checkPlacement returns the kind of what a new control is to name, or why it cannot be used.
func checkPlacement(ctx context.Context, read kube.Reader, want Spec) (kube.Kind, error) {
	placement, err := read.Get(ctx, placements.Named(want.Namespace, want.Placement))
	switch {
	case err != nil:
		return placements, err
	case want.OwnsPlacement && placement == nil:
		return placements, nil
	case want.OwnsPlacement:
		// It has outlived a control that is being replaced, or that someone removed by force.
		return placements, cmp.Or(checkMadeHere(want, placement), checkDecision(ctx, read, want, placement))
	case placement == nil:
		if rule, err := read.Get(ctx, rules.Named(want.Namespace, want.Placement)); rule != nil || kube.UnlessUnreadable(err) != nil {
			return rules, err
		}
		return placements, want.absent("Placement "+want.Placement, "create it first, or leave placement unset to have one made")
	case cmp.Or(placement.GetAnnotations()[noSchedulingMark], "false") == "false":
		return placements, want.refuse(unusable, "Open Cluster Management still schedules Placement %s, and Ramen has to. Run: "+
			"kubectl annotate placement %[1]s --namespace %s --overwrite %s=true", want.Placement, want.Namespace, noSchedulingMark)
	}
	if other := placement.GetAnnotations()[controlAnnotation]; other != "" && other != want.Name {
		return placements, want.refuse(unusable, "Ramen keeps Placement %s for the DRPlacementControl %s, even once that is deleted. Use that name or, "+
			"if it is gone, run: %s", want.Placement, other, forgetControl(placement))
	}
	return placements, checkDecision(ctx, read, want, placement)
}

// formerControl names the control that Ramen has noted on a Placement, once it has finished deleting that.
func formerControl(placement *kube.Object) string {
	if kube.Terminating(placement) || slices.Contains(placement.GetFinalizers(), ramenFinalizer) {
		return ""
	}
	return placement.GetAnnotations()[controlAnnotation]
}

func forgetControl(placement *kube.Object) string {
	return fmt.Sprintf("kubectl annotate placement %s --namespace %s %s-", placement.GetName(), placement.GetNamespace(), controlAnnotation)
}

func checkMadeHere(want Spec, placement *kube.Object) error {
	if placement != nil && !kube.MadeHere(placement) {
		return want.refuse(unusable, "a Placement named %s exists, and this provider did not make it. Set placement = %[1]q to protect what it places",
			placement.GetName())
	}
	return nil
}

type decision struct {
	Metadata struct {
		Labels map[string]string `json:"labels"`
	} `json:"metadata"`
	Status struct {
		Decisions []struct {
			Cluster string `json:"clusterName"`
			Reason  string `json:"reason"`
		} `json:"decisions"`
	} `json:"status"`
}

// listDecisions returns the clusters that each Placement of a namespace has chosen.
func listDecisions(ctx context.Context, read kube.Reader, namespace string) (map[string][]string, error) {
	all, err := ramen.DecodeAll[decision](read.List(ctx, decisions.In(namespace)))
	chosen := map[string][]string{}
	for _, found := range all {
		for _, decided := range found.Status.Decisions {
			if placement := found.Metadata.Labels[placementLabel]; placement != "" && decided.Reason != retainedForFailover {
				chosen[placement] = append(chosen[placement], decided.Cluster)
			}
		}
	}
	return chosen, err
}

// checkDecision keeps a running application where it is.
func checkDecision(ctx context.Context, read kube.Reader, want Spec, placement *kube.Object) error {
	chosen, err := listDecisions(ctx, read, want.Namespace)
	clusters := chosen[want.Placement]
	if err != nil || len(clusters) == 0 || slices.Contains(clusters, want.Target()) {
		return err
	}
	// In a drill the decision names the copy's cluster, and only the control tells where the application is.
	if found, err := read.Get(ctx, want.ref()); err != nil {
		return err
	} else if found != nil {
		if live, err := Read(found, nil); err != nil || live.drilling() && live.CurrentCluster() == want.Target() {
			return err
		}
	}
	return checkStays(ctx, read, want, placement, clusters[0])
}

// checkStays refuses a new control that Ramen would deploy away from the application's data. Only a failover from a
// cluster that is down has no better choice, and only if Ramen has not removed the replicas.
func checkStays(ctx context.Context, read kube.Reader, want Spec, placement *kube.Object, current string) error {
	switch outage, err := ramen.Outage(ctx, read, current); {
	case kube.UnlessUnreadable(err) != nil:
		return err
	case outage == "":
		return want.refuse(withoutData, "%s", elsewhere(current, want.Target()))
	case formerControl(placement) != "":
		return want.refuse(withoutData, "the application was on %s, which does not answer, and its replicas went with its last DRPlacementControl. "+
			"Once that cluster answers, protect it with %s. To start it empty on %s, apply %s after: %s", current, Move{PreferredCluster: current}.arguments(),
			want.Target(), Move{Action: Failover, FailoverCluster: want.Target()}.arguments(), forgetControl(placement))
	case want.Action != Failover:
		return want.refuse(clusterDown, "the application was on %s, which does not answer. If that is lost, set %s, to start it from whatever data is there",
			current, Move{Action: Failover, FailoverCluster: want.Target()}.arguments())
	default:
		return nil
	}
}

// elsewhere says why an application's protection cannot start on a cluster where it does not run.
func elsewhere(current, target string) string {
	return fmt.Sprintf("the application runs on %s, and Ramen would deploy it on %s without its data. "+
		"Protect it with %s, and relocate it afterwards", current, target, Move{PreferredCluster: current}.arguments())
}

func (d driver) ensurePlacement(ctx context.Context, want Spec, name string) error {
	ref := placements.Named(want.Namespace, name)
	if found, err := d.client.Get(ctx, ref); found != nil || err != nil {
		return cmp.Or(err, checkMadeHere(want, found))
	}
	_, err := d.client.Create(ctx, placements, newPlacement(ref, 1))
	return err
}

func newPlacement(ref kube.Ref, clusters int64) *kube.Object {
	placement := ref.Blank()
	placement.Object["spec"] = map[string]any{"numberOfClusters": clusters}
	kube.MarkMadeHere(placement)
	kube.SetAnnotation(placement, noSchedulingMark, "true")
	return placement
}

func (d driver) removePlacement(ctx context.Context, live Control) error {
	found, err := d.client.Get(ctx, live.placementRef())
	if found != nil && kube.MadeHere(found) {
		_, err = d.client.Delete(ctx, placements, found)
	}
	if err != nil {
		return fmt.Errorf("deleting its Placement: %w", err)
	}
	return nil
}

func (c Control) placementRef() kube.Ref {
	return placements.Named(c.Object.GetNamespace(), c.Spec.Placement.Name)
}
