package drplacement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/kube"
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

// findPlacement returns the Placement that a new control is to name or, failing that, a PlacementRule of the user's.
func findPlacement(ctx context.Context, read kube.Reader, want Spec) (*kube.Object, error) {
	if placement, err := read.Get(ctx, placements.Named(want.Namespace, want.Placement)); placement != nil || err != nil || want.OwnsPlacement {
		return placement, err
	}
	rule, err := read.Get(ctx, rules.Named(want.Namespace, want.Placement))
	return rule, kube.UnlessUnreadable(err)
}

// checkPlacement returns the kind of what a new control is to name, or why it cannot be used.
func checkPlacement(ctx context.Context, read kube.Reader, want Spec) (kube.Kind, error) {
	placement, err := findPlacement(ctx, read, want)
	switch {
	case err != nil:
		return placements, err
	case want.OwnsPlacement && placement == nil:
		return placements, nil
	case want.OwnsPlacement:
		// It has outlived a control that is being replaced, or that someone removed by force.
		return placements, cmp.Or(checkMadeHere(want, placement), checkDecision(ctx, read, want, placement))
	case placement == nil:
		return placements, want.absent("Placement "+want.Placement, "create it first, or leave placement unset to have one made")
	case placement.GetKind() == rules.Name:
		return rules, checkDecision(ctx, read, want, placement)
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

// notedControl names the control that Ramen keeps a Placement for, even once that is gone.
func notedControl(placement *kube.Object) string {
	if kube.Terminating(placement) {
		return ""
	}
	return placement.GetAnnotations()[controlAnnotation]
}

// replicated goes by Ramen's finalizer, which it takes off a Placement only once it has removed the replication.
func replicated(placement *kube.Object) bool {
	return slices.Contains(placement.GetFinalizers(), ramenFinalizer)
}

// released reports whether Ramen has finished deleting a Placement's control.
func released(placement *kube.Object) bool {
	return notedControl(placement) != "" && !replicated(placement)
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
