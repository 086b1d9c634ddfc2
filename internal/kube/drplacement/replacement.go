package drplacement

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
	"terraform-provider-reconcile/internal/ledger"
	"terraform-provider-reconcile/internal/mark"
)

// Terraform destroys a control before it creates the one that replaces it, so only the plan can refuse a replacement
// in time. Under a new name, the old one also takes along its Placement, and all that says where the application ran.

// Site is where a control has its application. In a plan, what is not known yet is empty.
type Site struct {
	Placement     string
	OwnsPlacement bool
	Cluster       string
}

// CheckReplacement returns the error for a new control that may not leave an application as the old one has it.
// namesake says that one resource has both under one name, so that the old one's delete leaves its Placement.
func CheckReplacement(application string, old, next Site, namesake bool) *engine.Notice {
	const unknown = "is not known until apply. First apply what that value comes from, with -target"
	refuse := func(predicate, format string, args ...any) *engine.Notice {
		return &engine.Notice{
			Summary: summary(application, predicate), Fatal: true,
			Detail: "A new DRPlacementControl would take the place of the one that is there, but " + fmt.Sprintf(format, args...) + ".",
		}
	}
	namesAnother := !next.OwnsPlacement && next.Placement != "" && next.Placement != old.Placement
	moves := old.Cluster != "" && next.Cluster != old.Cluster
	switch {
	case namesAnother && (!old.OwnsPlacement || !moves):
		// That is another application, or this one where it is.
		return nil
	case moves && next.Cluster == "":
		return refuse(moved, "the application runs on %s, and the cluster that the new one would deploy it on %s", old.Cluster, unknown)
	case moves && namesAnother:
		return refuse(moved, "Placement %s is deleted with the old one, and %s. If Placement %s is another application's, give that a resource of its own",
			old.Placement, elsewhere(Move{PreferredCluster: old.Cluster}, next.Cluster), next.Placement)
	case moves:
		return refuse(moved, "%s. If only a taint replaces it, run `terraform untaint`, and it can move at once", elsewhere(Move{PreferredCluster: old.Cluster}, next.Cluster))
	case old.OwnsPlacement && !next.OwnsPlacement && next.Placement == "":
		return refuse(lost, "Placement %s may be deleted with the old one, and the one that the new one names %s", old.Placement, unknown)
	case old.OwnsPlacement && !next.OwnsPlacement && !namesake:
		return refuse(lost, "Placement %s was made for the old one, and is deleted with it. Take placement out of the configuration, "+
			"so that the new one gets a Placement of its own", old.Placement)
	case !old.OwnsPlacement && next.OwnsPlacement && next.Placement != old.Placement:
		return refuse(lost, "it would get a Placement of its own, and nothing would protect what %s places. Set placement = %[1]q", old.Placement)
	default:
		return nil
	}
}

// A create that would adopt or use a control makes a new one instead if the plan deletes the old, as after a taint or
// a rename. Either resource may be planned first, so both declare the application's site, and the second refuses.

func siteKey(live Control) string { return engine.Key("site of "+ramen.ControlNoun, live.ID()) }

// checkSuccessor is for a resource that has found a control. creates says that it is sure to make another.
func checkSuccessor(decision engine.Decision, want Spec, live Control, creates bool) *engine.Notice {
	if decision.Replaces && !creates && decision.Reason == engine.ReasonImmutable {
		refusal := live.notice("cannot be replaced while it is kept", `With on_destroy = "detach" the old DRPlacementControl stays as it is, and cannot be `+
			`adopted with other settings, so the apply would only drop it from state. Apply on_destroy = "delete" first.`)
		refusal.Fatal = true
		return &refusal
	}
	refusal := CheckReplacement(want.ImportID(), live.site(), want.site(decision.Unknown), decision.Replaces)
	if refusal == nil || creates {
		return refusal
	}
	if decision.Intent == engine.IntentCreate && decision.Ledger.Declare(siteKey(live), ledger.Need) != ledger.None {
		return refusal
	}
	return nil
}

// checkRenamed is for a new control with a Placement of its own, which no decision ties to a cluster. Under a new name
// with a taint or a new address, nothing says that it is a replacement, so it is held against the controls beside it.
// plan is nil in an apply.
func checkRenamed(ctx context.Context, read kube.Reader, want Spec, owner string, plan *ledger.Ledger) error {
	if !want.OwnsPlacement {
		return nil
	}
	others, err := otherControls(ctx, read, want, func(other *kube.Object) bool {
		near := other.GetNamespace() == want.Namespace || deploysElsewhere(other)
		return near && kube.MayBeOwnedBy(owner, other)
	})
	for _, other := range others {
		current := other.CurrentCluster()
		if current == "" || current == want.Target() || other.protectsOtherNamespaces(want) {
			continue
		}
		applied, _ := other.AppliedMove()
		switch {
		case other.Object.GetNamespace() != want.Namespace && !other.sharesWorkloadWith(want):
		case other.movedByHand() && applied.Target() == want.Target():
			return want.refuse(moved, "%s was moved outside Terraform, and this may be the same application. If it is: %s. If it is not, first apply %s to %[1]s",
				other.ID(), elsewhere(Move{PreferredCluster: current}, want.Target()), other.Spec.arguments())
		case other.selectsVolumesOf(want) && plan != nil && plan.Declare(siteKey(other), ledger.Need) != ledger.None:
			return want.refuse(moved, "this plan deletes %s, which selects the same volumes. If it is the same application: %s. "+
				"If it is not, delete that in an earlier apply",
				other.ID(), elsewhere(Move{PreferredCluster: current}, want.Target()))
		}
	}
	return err
}

func (c Control) protectsOtherNamespaces(want Spec) bool {
	return len(c.Spec.Namespaces) > 0 && !want.Protection.overlaps(c.Spec.Protection)
}

// sharesWorkloadWith is for a control of another namespace. Ramen finds an ApplicationSet by the name of its Placement alone.
func (c Control) sharesWorkloadWith(want Spec) bool {
	return c.Spec.Placement.Name == want.Placement || c.selectsVolumesOf(want)
}

func (c Control) selectsVolumesOf(want Spec) bool {
	return kube.CanonicalSelector(c.Spec.PVCSelector) == kube.CanonicalSelector(want.PVCSelector)
}

// deploysElsewhere reports whether a control's volumes are in another namespace than its own, as an ApplicationSet's
// are. Only then can a control of another namespace be for the same ones.
func deploysElsewhere(control *kube.Object) bool {
	volumes := control.GetAnnotations()[namespaceAnnotation]
	return volumes != "" && volumes != control.GetNamespace()
}

// rehearse asks the hub whether it would take a replacement's control, with all that it keeps of the old one. old may be nil.
func (d driver) rehearse(ctx context.Context, owner string, want Spec, old *predecessor) error {
	// What the Placement's kind is does not matter to the hub's admission.
	control, err := want.control(old, placements, mark.Marker{Owner: owner, Claim: mark.NewClaim()})
	if err == nil {
		err = d.client.Rehearse(ctx, ramen.Controls, control)
	}
	switch {
	case kube.Inadmissible(err):
		return want.refuse("cannot be protected again", "a replacement ends the old protection first, and the hub would not take the new "+
			"DRPlacementControl: %v. Correct that in the configuration or, if it is a field that only the old control has, on that", err)
	case kube.Unreadable(err):
		// A plan's credentials may be for reading only.
		return nil
	case err == nil && old != nil && !kube.Terminating(old.Object) && len(old.undeclared()) > 0:
		return d.save(ctx, d.client.Shared(), *old, func(placement *kube.Object) error { return d.client.Rehearse(ctx, placements, placement) })
	default:
		return err
	}
}

// checkPredecessor is for a resource that deletes a control.
func checkPredecessor(decision engine.Decision, live Control) *engine.Notice {
	if decision.Ledger.Declare(siteKey(live), ledger.Delete) != ledger.Dependent {
		return nil
	}
	return &engine.Notice{
		Summary: summary(live.ID(), moved), Fatal: true,
		Detail: fmt.Sprintf("This plan deletes its DRPlacementControl, and a new one would not keep the application on %s with its Placement %s. "+
			"To keep the control, add a moved block if its resource was renamed, or run `terraform untaint` if that is tainted. "+
			"If the new one is for another application, add it in a later apply.",
			live.CurrentCluster(), live.Spec.Placement.Name),
	}
}

func (c Control) site() Site {
	return Site{Placement: c.Spec.Placement.Name, OwnsPlacement: c.OwnsPlacement(), Cluster: c.CurrentCluster()}
}

func (s Spec) site(unknown []string) Site {
	if !slices.Contains(unknown, "placement") {
		s = s.forCreate()
	}
	site := Site{Placement: s.Placement, OwnsPlacement: s.OwnsPlacement, Cluster: s.Target()}
	if slices.Contains(unknown, "action") {
		site.Cluster = ""
	}
	return site
}
