package drplacement

import (
	"fmt"
	"slices"

	"terraform-provider-reconcile/internal/engine"
)

// Terraform destroys a control before it creates the one that replaces it, and the old one takes along its Placement
// and all that says where the application ran. So only the plan can refuse a replacement in time.

// Site is where a control has its application. In a plan, what is not known yet is empty.
type Site struct {
	Placement     string
	OwnsPlacement bool
	Cluster       string
}

// CheckReplacement returns the error for a new control that may not leave an application as the old one has it.
func CheckReplacement(application string, old, next Site) *engine.Notice {
	const unknown = "is not known until apply. First apply what that value comes from, with -target"
	refuse := func(summary, format string, args ...any) *engine.Notice {
		return &engine.Notice{
			Summary: "Application " + application + summary, Fatal: true,
			Detail: "A new DRPlacementControl would take the place of the one that is there, but " + fmt.Sprintf(format, args...) + ".",
		}
	}
	const moved, lost = " cannot be replaced and moved at once", " would lose its Placement"
	switch {
	case !next.OwnsPlacement && next.Placement != "" && next.Placement != old.Placement:
		// That is another application.
		return nil
	case old.Cluster != "" && next.Cluster == "":
		return refuse(moved, "the application runs on %s, and the cluster that the new one would deploy it on %s", old.Cluster, unknown)
	case old.Cluster != "" && next.Cluster != old.Cluster:
		return refuse(moved, "%v", elsewhere(old.Cluster, next.Cluster))
	case old.OwnsPlacement && !next.OwnsPlacement && next.Placement == "":
		return refuse(lost, "Placement %s is deleted with the old one, and the one that the new one names %s", old.Placement, unknown)
	case old.OwnsPlacement && !next.OwnsPlacement:
		return refuse(lost, "Placement %s was made for the old one, and is deleted with it. Take placement out of the configuration, "+
			"so that the new one gets a Placement of its own", old.Placement)
	case !old.OwnsPlacement && next.OwnsPlacement && next.Placement != old.Placement:
		return refuse(lost, "it would get a Placement of its own, and nothing would protect what %s places. Set placement = %[1]q", old.Placement)
	default:
		return nil
	}
}

// follows reports whether a new control may take the place of the one that was found.
func (d driver) follows(decision engine.Decision, want Spec) bool {
	if decision.Intent == engine.IntentDestroy {
		return false
	}
	keeps := decision.Reason == engine.ReasonUsed || decision.Action == engine.ActionAdopt && decision.Reason == ""
	// A create meets its owner's control after a taint, a rename or a kill.
	return d.client.PlansDelete(want.ref()) || decision.Reason == engine.ReasonTerminating ||
		decision.Intent == engine.IntentCreate && decision.Ownership == engine.SameOwner && !keeps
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
