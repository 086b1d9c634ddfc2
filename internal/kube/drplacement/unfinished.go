package drplacement

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// explainGap adds to the error of a create what is left of the control that it replaces: as this run has deleted it, or as it was saved.
func explainGap(err error, want Spec, deleted, saved *predecessor) error {
	old := cmp.Or(deleted, saved)
	if err == nil || old == nil {
		return err
	}
	left := "The old control is gone, so nothing protects the application"
	if old.OwnsPlacement() {
		left += fmt.Sprintf(". If you give it up, remove its Placement with `%s`", discard(old.placementRef()))
	}
	if saved != nil {
		left += fmt.Sprintf(". The next apply under this name restores:%sTo give that up, run: %s",
			ramen.Bullets(saved.undeclared()), discard(savedRef(want.Namespace, want.Name)))
	}
	return fmt.Errorf("%w. %s", err, left)
}

// checkUnfinished refuses a control that may take the place of a saved one under another name, and so not get its fields.
func (d driver) checkUnfinished(ctx context.Context, read kube.Reader, want Spec, policy ramen.Policy, owner string) error {
	if d.run.deleted.Load(want.ImportID()) != nil {
		// A control that replaces its namesake is no other's successor.
		return nil
	}
	all, err := read.List(ctx, allSaved)
	if kube.Unreadable(err) {
		all, err = d.savedForAbandoned(ctx, read, want)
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

// savedForAbandoned finds a namespace's saved controls for a role that may not list Placements.
func (d driver) savedForAbandoned(ctx context.Context, read kube.Reader, want Spec) (all []*kube.Object, _ error) {
	chosen, err := listDecisions(ctx, read, want.Namespace)
	if err != nil {
		return nil, unlessUnreadable(err)
	}
	abandoned, err := d.abandoned(ctx, read, want, chosen)
	for _, placement := range abandoned {
		holder, err := read.Get(ctx, savedRef(want.Namespace, placement.GetAnnotations()[controlAnnotation]))
		if err != nil {
			return nil, err
		} else if holdsSaved(holder) {
			all = append(all, holder)
		}
	}
	return all, err
}

// checkAbandoned is for a control whose Placement has chosen no cluster. It refuses to start away from an application
// whose own control is gone, since nothing says that this is not the same one under another name.
func (d driver) checkAbandoned(ctx context.Context, read kube.Reader, want Spec, policy ramen.Policy) error {
	chosen, err := listDecisions(ctx, read, want.Namespace)
	if err != nil || len(chosen[want.Placement]) > 0 {
		return unlessUnreadable(err)
	}
	maps.DeleteFunc(chosen, func(_ string, clusters []string) bool {
		return slices.Contains(clusters, want.Target()) || !policy.Names(clusters[0])
	})
	abandoned, err := d.abandoned(ctx, read, want, chosen)
	for _, placement := range abandoned {
		name, control := placement.GetName(), placement.GetAnnotations()[controlAnnotation]
		ref := ramen.Controls.Named(want.Namespace, control)
		if !kube.MadeHere(placement) || d.run.deleted.Load(want.Namespace+"/"+control) != nil {
			continue
		}
		// The listing may be a watch's, and lack a control that has just been made.
		if found, err := read.Get(ctx, ref); err != nil {
			return err
		} else if found == nil {
			return want.refuse(withoutData, "Placement %s keeps an application on %s, and has lost its DRPlacementControl %s. If this is that application, "+
				"give it that name, and leave placement unset. If it is another, first apply that control, with -target. "+
				"To leave that application unprotected, run: kubectl annotate placement %[1]s --namespace %[4]s %s-",
				name, chosen[name][0], control, want.Namespace, controlAnnotation)
		}
	}
	return err
}

// abandoned returns those of the Placements in chosen that have lost the control which Ramen has noted on them.
func (d driver) abandoned(ctx context.Context, read kube.Reader, want Spec, chosen map[string][]string) (all []*kube.Object, _ error) {
	if len(chosen) == 0 {
		return nil, nil
	}
	controls, err := read.List(ctx, ramen.Controls.In(want.Namespace))
	if err != nil {
		return nil, unlessUnreadable(err)
	}
	used := map[string]bool{}
	for _, control := range controls {
		name, _, _ := unstructured.NestedString(control.Object, "spec", "placementRef", "name")
		used[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		ref := placements.Named(want.Namespace, name)
		if used[name] || d.run.unnoted.Load(ref) {
			continue
		}
		switch placement, err := read.Get(ctx, ref); {
		case err != nil:
			return nil, err
		case placement == nil || kube.Terminating(placement) || placement.GetAnnotations()[controlAnnotation] == "":
			d.run.unnoted.Store(ref, true)
		default:
			all = append(all, placement)
		}
	}
	return all, nil
}

func unlessUnreadable(err error) error {
	if kube.Unreadable(err) {
		return nil
	}
	return err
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
