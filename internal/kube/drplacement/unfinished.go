package drplacement

import (
	"cmp"
	"context"
	"slices"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// checkUnfinished refuses a control that may take the place of a saved one under another name, and so not get its fields.
func (d driver) checkUnfinished(ctx context.Context, read kube.Reader, want Spec, policy ramen.Policy, owner string) error {
	if d.run.deleted.Load(want.ImportID()) != nil {
		// A control that replaces its namesake is no other's successor.
		return nil
	}
	all, err := read.List(ctx, allSaved)
	if kube.Unreadable(err) {
		all, err = d.savedByDecisions(ctx, read, want)
	}
	var unfinished *predecessor
	for _, placement := range all {
		switch old := readSaved(placement); {
		case old == nil:
		case old.ID() == want.ImportID():
			return nil
		case d.run.deleted.Load(old.ID()) == nil && kube.MayBeOwnedBy(owner, old.Object) && old.resembles(want, policy):
			unfinished = old
		}
	}
	if unfinished == nil {
		return err
	}
	if namesake, err := read.Get(ctx, want.ref()); namesake != nil || err != nil {
		return err
	}
	return want.refuse("may lack the settings of a replaced control", "the replacement of %s has not finished, and only a control of that "+
		"namespace and name gets:%sApply that one first, with -target if the configuration has both. To give up those settings, run: %s",
		unfinished.ID(), ramen.Bullets(unfinished.undeclared()), discard(unfinished.savedRef()))
}

// savedByDecisions finds a namespace's saved controls for a role that may not list Placements. Each has left a Placement
// that has a decision and no control, and on which Ramen has noted the name.
func (d driver) savedByDecisions(ctx context.Context, read kube.Reader, want Spec) (all []*kube.Object, _ error) {
	decided, err := listDecisions(ctx, read, want.Namespace)
	if err != nil {
		return nil, err
	}
	controls, err := otherControls(ctx, read, want, func(other *kube.Object) bool { return other.GetNamespace() == want.Namespace })
	if err != nil {
		return nil, err
	}
	for _, found := range decided {
		ref := placements.Named(want.Namespace, found.Metadata.Labels[placementLabel])
		used := slices.ContainsFunc(controls, func(other Control) bool { return other.Spec.Placement.Name == ref.Name })
		if used || ref.Name == "" || d.run.nothingSaved.Load(ref) {
			continue
		}
		holder, err := savedFor(ctx, read, ref)
		switch {
		case err != nil:
			return nil, err
		case holdsSaved(holder):
			all = append(all, holder)
		default:
			d.run.nothingSaved.Store(ref, true)
		}
	}
	return all, nil
}

// savedFor returns what has the name under which a Placement's last control would be saved.
func savedFor(ctx context.Context, read kube.Reader, ref kube.Ref) (*kube.Object, error) {
	placement, err := read.Get(ctx, ref)
	if placement == nil || placement.GetAnnotations()[controlAnnotation] == "" {
		return nil, err
	}
	return read.Get(ctx, savedRef(ref.Namespace, placement.GetAnnotations()[controlAnnotation]))
}

// resembles reports whether a new control could be for the same application.
func (c Control) resembles(want Spec, policy ramen.Policy) bool {
	if !policy.Names(cmp.Or(c.CurrentCluster(), c.Spec.Target())) || len(want.Protection.Namespaces) > 0 && c.protectsOtherNamespaces(want) {
		return false
	}
	if c.Object.GetNamespace() == want.Namespace {
		return want.OwnsPlacement || c.OwnsPlacement() || want.Placement == c.Spec.Placement.Name
	}
	return c.Object.GetName() == want.Name || c.sharesWorkloadWith(want)
}
