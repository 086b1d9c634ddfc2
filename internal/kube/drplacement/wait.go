package drplacement

import (
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

const (
	reasonOrdered  engine.Reason = "Ramen has the order"
	reasonRejected engine.Reason = "Ramen rejects the control"
	reasonCleanUp  engine.Reason = "Ramen waits for a person to remove the workload"
)

// Amend says when a wait ends, and has the apply after a failed one take it up again.
func (driver) Amend(s engine.Situation, d engine.Decision, found *object) engine.Decision {
	if d.Action != engine.ActionNothing || d.Reason != "" || d.Ownership != engine.Held || found.Phase == engine.Ready {
		return d
	}
	live, applying := found.Live, s.Progress != nil
	refuse := func(reason engine.Reason, notice engine.Notice) engine.Decision {
		d = d.With(engine.ActionRefuse, reason)
		// Ramen may be about to see what has cured it.
		d.Notice, d.Retry = &notice, retry.ClassLagging
		return d
	}
	// Only Ramen's first answer to a revert shows whether it will finish by itself.
	unanswered := live.reverting() && live.condition("Available") == nil
	// The rest of a group may be waiting for this apply's slot. Like a failover, the end of a drill does not wait for a cluster that is down.
	returns := live.NoWait && !unanswered || live.Done() || live.awaitsGroup() || live.DrillOutage != ""
	switch {
	case live.Rejected() && applying:
		return refuse(reasonRejected, live.rejection())
	case live.Rejected():
		return d.With(engine.ActionWait, engine.ReasonNotReady)
	case returns && applying:
		return d.With(engine.ActionNothing, reasonOrdered)
	case returns:
		return d
	case live.awaitsCleanUp() && applying && s.Progress.Last != nil:
		// Ramen stays at that step for a while after the removal, so the next apply waits.
		return refuse(reasonCleanUp, live.cleanUpNotice())
	case live.hasOpenOrder():
		return d.With(engine.ActionWait, engine.ReasonNotReady)
	default:
		return d
	}
}

// hasOpenOrder reports whether Ramen has yet to carry out a move, or the start or end of a drill, that nobody ordered by hand.
func (c Control) hasOpenOrder() bool {
	applied, recorded := c.AppliedMove()
	drillByHand := recorded && c.drilling() && applied.TestCluster != c.Spec.TestCluster
	ordered := c.Spec.Action != "" || c.drilling() || c.reverting()
	return ordered && !c.arrived() && !c.movedByHand() && !drillByHand
}

// delays says what must happen before a move is ordered, if anything.
func (c Control) delays(next Move) string {
	orders := next.Action != "" || next.TestCluster != ""
	switch {
	case c.deploying() && orders && !c.Done() && !c.pausedOverAction():
		return "it is not protected yet"
	case next.Action == Relocate && c.Spec.Action == Failover && c.committed():
		// Ramen cleans up only while the action is Failover, and relocates only once it has.
		return "it cannot relocate until its failover has been cleaned up"
	default:
		return ""
	}
}
