package aso

import (
	"time"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
)

// After an error of severity Error the operator stops trying, though the cause may since have been fixed in Azure.
// Only a new generation or a policy that turns to or from skip wakes it, so an apply turns the policy to skip and back.

const (
	reasonStop    engine.Reason = "the operator has given up, and is stopped so that it tries again"
	reasonRestart engine.Reason = "the operator is to try again"
	reasonOutcome engine.Reason = "the operator is trying again"

	// retryTime is how long the old report is doubted. The generation stays, so nothing says when it is out of date.
	retryTime = 10 * time.Second
)

// amendRetry reports false if the decision has nothing to do with trying again.
func amendRetry(s engine.Situation, d engine.Decision, live Live) (engine.Decision, bool) {
	if s.Intent == engine.IntentDestroy {
		return d, false
	}
	var last engine.Step
	if s.Progress != nil && s.Progress.Last != nil {
		last = *s.Progress.Last
	}
	unchanged := d.Ownership == engine.Held && d.Reason == "" && len(d.Changes) == 0
	// Under skip, an Azure resource that exists is reported as ready.
	doubtful := last.Reason == reasonRestart || last.Reason == reasonStop && live.failed()
	switch {
	case last.Reason == reasonStop && live.azure.paused && d.Action == engine.ActionUpdate:
		d.Reason = reasonRestart
	case unchanged && doubtful && s.Progress.Now.Sub(last.Accepted) < retryTime:
		d = d.With(engine.ActionWait, reasonOutcome)
	case unchanged && live.failed() && live.azure.state == externalManaged && (last.Action == "" || last.Action == engine.ActionAdopt && len(last.Changes) == 0):
		d = d.With(engine.ActionUpdate, reasonStop)
		d.Changes = []diff.Change{{Field: "operator", From: "stopped by an error", To: "another try"}}
	default:
		return d, false
	}
	return d, true
}
