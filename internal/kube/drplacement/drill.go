package drplacement

import (
	"cmp"
	"fmt"
	"time"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// Ramen spells a drill as a failover with dryRun, so that to clear dryRun alone promotes it. Here a drill is a field of
// its own, beside the action that it interrupts, and only an edit of that action can make a failover of it.

func (c Control) drilling() bool { return c.Spec.TestCluster != "" }

// duringDrill finds the action that a drill has overwritten.
func (c Control) duringDrill() Move {
	current := cmp.Or(c.CurrentCluster(), c.Spec.PreferredCluster)
	move, _ := c.AppliedMove()
	if move.Target() != current {
		move.Action = Action(c.Object.GetAnnotations()[actionAnnotation])
	}
	if move.PreferredCluster = current; move.Action == Failover {
		move.FailoverCluster, move.PreferredCluster = current, c.Spec.PreferredCluster
	}
	move.TestCluster = c.Spec.FailoverCluster
	return move
}

// reverting reports whether Ramen has yet to clean up after a drill that was not promoted.
func (c Control) reverting() bool { return c.notesRevert() && !c.keepsEndedDrill() }

func (c Control) notesRevert() bool {
	promotes := c.Spec.Action == Failover && c.Spec.FailoverCluster != c.CurrentCluster()
	return c.Object.GetAnnotations()[drillAnnotation] != "" && !c.Spec.DryRun && !promotes
}

func (c Control) wayOutOfDrill() string {
	switch applied, _ := c.AppliedMove(); {
	case c.reverting():
		return "Wait until the drill has ended"
	case applied.TestCluster != c.Spec.TestCluster:
		return fmt.Sprintf("End the drill first: apply test_failover_cluster = %q, and then remove that", c.Spec.TestCluster)
	default:
		return "End the drill in an earlier apply, by removing test_failover_cluster"
	}
}

// EndsDrillOn names the cluster that Ramen waits for to remove a drill's copy, if there is one and the policy has been read.
func (c Control) EndsDrillOn() string {
	if !c.reverting() || c.condition("Available") == nil || c.Policy == nil {
		return ""
	}
	return c.Policy.Peer(c.CurrentCluster())
}

// keepsEndedDrill reports whether a revert has found nothing to clean up, as after a drill that never began or a status
// that Ramen failed to write. Ramen then never drops its note of the drill, keeps its phase, and ignores every later relocation.
func (c Control) keepsEndedDrill() bool {
	return c.notesRevert() && c.Status.Progression == "Completed" && c.Holds("PeerReady")
}

// endDrill brings Ramen's notes in line with the move that ends a drill. Ramen reverts only to the action and cluster
// that it has noted, and it notes them only when the cluster changes.
func (c Control) endDrill(control *kube.Object, next Move) {
	ends := c.drilling() || c.reverting()
	switch {
	case c.keepsEndedDrill():
		kube.SetAnnotation(control, drillAnnotation, "")
	case ends && next != c.Spec.Move && next.TestCluster == "" && next.Target() == c.CurrentCluster():
		kube.SetAnnotation(control, actionAnnotation, string(next.Action))
	}
}

// checkDrill refuses an edit that would start a drill which cannot work, or end one other than by a revert or a promotion.
func checkDrill(want Spec, policy ramen.Policy, live Control, next Move) error {
	current, target := cmp.Or(live.CurrentCluster(), live.Spec.Target()), next.Target()
	starts := next.TestCluster != "" && next.TestCluster != live.Spec.TestCluster
	during := live.drilling() || live.reverting()
	live.Policy = &policy
	switch {
	case next.TestCluster == target && target != current:
		return live.refuse(drillWithMove,
			"%s would really move it to %s, where test_failover_cluster asks for a drill. For a drill, leave action and its cluster as they were. "+
				"For a real move, remove test_failover_cluster", next.arguments(), target)
	case next.Action == Failover && target != current && !starts:
		return nil
	case starts && target != current:
		return live.refuse(drillWithMove, "a drill cannot start in the same apply as a move. Remove test_failover_cluster, and set it once the move is complete")
	case during && target != current:
		return live.refuse(inDrill, "it is %s. Only a failover can interrupt a drill. %s", live.Step(), live.wayOutOfDrill())
	case !starts:
		return nil
	}
	if err := checkDrillCluster(want, policy, current, next.TestCluster); err != nil || live.deploying() {
		return err
	}
	switch {
	case !live.settled() || !live.Holds("PeerReady") || !live.Holds("Protected"):
		return live.refuse(unfitForDrill, "a drill needs an application that is protected and at rest, and it is %s. Plan again once that is so", live.Step())
	case live.Status.LastSyncTime != "" && live.lags(3, time.Now()):
		return live.refuse(unfitForDrill,
			"Ramen starts no drill while the last sync, at %s, is over three intervals old. Repair the replication first", live.Status.LastSyncTime)
	default:
		return nil
	}
}

func checkDrillCluster(want Spec, policy ramen.Policy, home, cluster string) error {
	switch {
	case policy.Metro():
		return want.refuse("cannot run a drill on shared storage",
			"the clusters of DR policy %s share storage, so a drill would need a fence that stops the real application. "+
				"Remove test_failover_cluster", policy.Name)
	case cluster == home:
		return want.refuse("cannot run a drill on its own cluster",
			"the application runs on %s, and a drill starts a copy on the other cluster. Set test_failover_cluster = %q, or remove it",
			home, policy.Peer(home))
	default:
		return nil
	}
}
