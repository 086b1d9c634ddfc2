package drplacement

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// A replacement whose create fails leaves nothing in state, so the next run sees only a new control, perhaps under
// another name. What it is held against is on the hub: the saved control, and the Placement that the old one had.

// checkNew returns the kind of Placement that a new control is to name, or why that control may not start.
func (d driver) checkNew(ctx context.Context, read kube.Reader, want Spec, policy ramen.Policy, owner string) (kube.Kind, error) {
	left, err := d.leftovers(ctx, want.Namespace)
	if err != nil {
		return placements, err
	}
	kind, err := checkPlacement(ctx, read, want)
	return kind, cmp.Or(d.checkUnfinished(ctx, read, want, policy, owner, left), err,
		d.checkAbandoned(ctx, read, want, policy, left), checkStart(ctx, read, want, policy))
}

// leftovers returns the Placements among which earlier runs may have left those: all of the hub's if it may list them.
// Otherwise it finds a namespace's by their decisions.
func (d driver) leftovers(ctx context.Context, namespace string) ([]*kube.Object, error) {
	read := d.client.Earlier()
	all, err := read.List(ctx, placements.In(""))
	if !kube.Unreadable(err) {
		return all, err
	}
	chosen, err := listDecisions(ctx, read, namespace)
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		placement, err := read.Get(ctx, placements.Named(namespace, name))
		if err != nil {
			return nil, err
		} else if placement == nil {
			continue
		} else if all = append(all, placement); !released(placement) {
			continue
		}
		holder, err := read.Get(ctx, savedRef(namespace, notedControl(placement)))
		if err != nil {
			return nil, err
		} else if holder != nil {
			all = append(all, holder)
		}
	}
	return all, kube.UnlessUnreadable(err)
}

// checkUnfinished refuses a control that may take the place of a saved one under another name, and so not get its fields.
func (d driver) checkUnfinished(ctx context.Context, read kube.Reader, want Spec, policy ramen.Policy, owner string, left []*kube.Object) error {
	if d.run.deleted.Load(want.ImportID()) != nil {
		// A control that replaces its namesake is no other's successor.
		return nil
	}
	var unfinished *predecessor
	for _, placement := range left {
		switch old := readSaved(placement); {
		case released(placement) && notedControl(placement) == want.Name && ramen.ID(placement) == want.Namespace+"/"+want.Placement:
			// It finishes a replacement of its own.
			return nil
		case old == nil:
		case old.ID() == want.ImportID():
			return nil
		case d.run.deleted.Load(old.ID()) == nil && kube.MayBeOwnedBy(owner, old.Object) && old.resembles(want, policy):
			unfinished = old
		}
	}
	if unfinished == nil {
		return nil
	}
	if namesake, err := read.Get(ctx, want.ref()); namesake != nil || err != nil {
		return err
	}
	return want.refuse("may lack the settings of a replaced control", "the replacement of %s has not finished, and only a control of that "+
		"namespace and name gets:%sApply that one first, with -target if the configuration has both. To give up those settings, run: %s",
		unfinished.ID(), ramen.Bullets(unfinished.undeclared()), discard(unfinished.savedRef()))
}

// resembles reports whether a new control could be for the same application.
func (c Control) resembles(want Spec, policy ramen.Policy) bool {
	namespace := c.Object.GetNamespace()
	switch {
	case !want.reaches(namespace, cmp.Or(c.CurrentCluster(), c.Spec.Target()), policy):
		return false
	case len(want.Protection.Namespaces) > 0 && c.protectsOtherNamespaces(want):
		return false
	case namespace == want.Namespace:
		return want.OwnsPlacement || c.OwnsPlacement() || want.Placement == c.Spec.Placement.Name
	default:
		return c.Object.GetName() == want.Name || c.sharesWorkloadWith(want)
	}
}

// reaches reports whether a new control could affect an application that has its Placement in a namespace and runs on
// a cluster. Ramen acts only on the policy's clusters, but a workload may follow any Placement of its namespace.
func (s Spec) reaches(namespace, cluster string, policy ramen.Policy) bool {
	discovered := len(s.Protection.Namespaces) > 0
	return policy.Names(cluster) || namespace == s.Namespace && !discovered
}

// checkAbandoned refuses a control whose Placement has chosen no cluster, if it may be for an application whose own control is gone.
func (d driver) checkAbandoned(ctx context.Context, read kube.Reader, want Spec, policy ramen.Policy, left []*kube.Object) error {
	suspects, err := d.suspects(ctx, want, left)
	for _, placement := range suspects {
		namespace, control := placement.GetNamespace(), notedControl(placement)
		theirs, err := d.chosenEarlier(ctx, namespace, placement.GetName())
		if err != nil {
			return err
		}
		// Only in another namespace is a new Placement to be expected, so there it is enough to stay on the cluster.
		if len(theirs) == 0 || !want.reaches(namespace, theirs[0], policy) || namespace != want.Namespace && theirs[0] == want.Target() {
			continue
		}
		if ours, err := d.chosenEarlier(ctx, want.Namespace, want.Placement); len(ours) > 0 || err != nil {
			return err
		}
		if found, err := read.Get(ctx, ramen.Controls.Named(namespace, control)); kube.UnlessUnreadable(err) != nil {
			return err
		} else if found == nil {
			return want.refuseBeside(placement, theirs[0])
		}
	}
	return err
}

// suspects returns the Placements that seem to have lost their control before this run, and that share a name with the
// wanted one or were made by the provider in its namespace.
func (d driver) suspects(ctx context.Context, want Spec, left []*kube.Object) ([]*kube.Object, error) {
	related := slices.DeleteFunc(slices.Clone(left), func(placement *kube.Object) bool {
		control, near := notedControl(placement), placement.GetNamespace() == want.Namespace
		named := control == want.Name || placement.GetName() == want.Placement
		suspect := near && (named || kube.MadeHere(placement)) || named && released(placement)
		return control == "" || !suspect || d.run.deleted.Load(placement.GetNamespace()+"/"+control) != nil
	})
	if len(related) == 0 {
		return nil, nil
	}
	// This spares a namespace's fleet a request for each.
	controls, err := d.client.Earlier().List(ctx, ramen.Controls.In(want.Namespace))
	present := map[string]bool{}
	for _, control := range controls {
		present[ramen.ID(control)] = true
	}
	return slices.DeleteFunc(related, func(placement *kube.Object) bool {
		return present[placement.GetNamespace()+"/"+notedControl(placement)]
	}), kube.UnlessUnreadable(err)
}

// chosenEarlier is empty for a Placement in a namespace that the role does not cover.
func (d driver) chosenEarlier(ctx context.Context, namespace, placement string) ([]string, error) {
	chosen, err := listDecisions(ctx, d.client.Earlier(), namespace)
	return chosen[placement], kube.UnlessUnreadable(err)
}

func (s Spec) refuseBeside(abandoned *kube.Object, cluster string) error {
	name, control := abandoned.GetName(), notedControl(abandoned)
	placement := fmt.Sprintf("placement = %q", name)
	if kube.MadeHere(abandoned) && name == control {
		placement = "no placement"
	}
	return s.refuse("may be one that has lost its control", "Placement %s keeps an application on %s, and has lost its DRPlacementControl %s/%s. "+
		"If this is that application, give it that namespace and name, %s, %s. If it is another, first apply that control, with -target. "+
		"If that Placement is to stay without one, run: %s",
		name, cluster, abandoned.GetNamespace(), control, placement, staying(abandoned, cluster).advice(), forgetControl(abandoned))
}
