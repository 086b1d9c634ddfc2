package aso

import (
	"fmt"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

const (
	// A create that fails goes back to observe-only, so that each further try starts with a look at Azure.
	reasonGiveUp    engine.Reason = "the create has failed, and the operator is to write no more"
	reasonBackOff   engine.Reason = "the create has failed for now"
	reasonLookAgain engine.Reason = "an earlier create has not finished, and the operator is to look at Azure again"
	reasonConfirm   engine.Reason = "this apply has seen the operator create the Azure resource"

	// After a failed update the operator may not try again for an hour, if at all, though the cause may have been fixed in
	// Azure. Only a new generation or a policy that turns to or from skip wakes it, so an apply turns the policy to skip and back.
	reasonStop    engine.Reason = "the update has failed, and the operator is stopped so that it tries again"
	reasonRestart engine.Reason = "the operator is to try again"
	reasonOutcome engine.Reason = "the operator is trying again"
)

// amendRetry reports false if the decision has nothing to do with work that has failed or is unfinished.
func amendRetry(s engine.Situation, d engine.Decision, found *object) (engine.Decision, bool) {
	if s.Intent == engine.IntentDestroy {
		return d, false
	}
	live, last := found.Live, lastStep(s)
	onlyClaimed := last.Action == engine.ActionAdopt && last.Reason != reasonManage && len(last.Changes) == 0
	switch {
	case last.Reason == reasonStop && live.azure.paused && d.Action == engine.ActionUpdate:
		d.Reason = reasonRestart
	case d.Ownership != engine.Held || d.Reason != "" || len(d.Changes) > 0:
		return d, false
	case last.Reason == reasonGiveUp:
		d = d.With(engine.ActionRefuse, engine.ReasonFailed)
		d.Notice = &engine.Notice{
			Summary: "Azure refused to create the resource behind an ASO object",
			Detail: fmt.Sprintf("The create of %s has failed: %s\nThe operator has been told to write no more. "+
				"Fix the cause and apply again, which first looks whether the resource exists by then.", live.address, last.Before.Status),
		}
	case live.createFailed(), live.unconfirmed() && !madeByThisApply(s):
		d = d.With(engine.ActionUpdate, afterFailedCreate(last, live))
		d.Changes = []diff.Change{{Field: "operator", From: "not known to have created the resource", To: "another look at Azure"}}
	case live.unconfirmed() && !live.neverProvisioned():
		d = d.With(engine.ActionUpdate, reasonConfirm)
		d.Changes = []diff.Change{diff.Changed("operator", "creating", "created")}
	case last.Reason == reasonRestart && live.writing():
		d = d.With(engine.ActionWait, reasonOutcome)
	case awaitedNote(s) && found.Phase == engine.Ready:
		// The operator's report trails its note of the write, and a success may leave the status as it was.
		d.Retry = retry.ClassLagging
	case last.Reason == reasonRestart && live.failed():
		// So a failure too may be the old one.
		d = d.With(engine.ActionRefuse, engine.ReasonFailed)
		d.Retry = retry.ClassLagging
	case s.Progress.StartedAnew() && found.Phase == engine.Pending && live.azure.state != externalAbsent:
		// A timeout is to say why the last try failed.
		d = d.With(engine.ActionWait, s.Progress.Undone.Reason)
	case live.azure.state != externalManaged:
		return d, false
	case live.failed() && (last.Action == "" || onlyClaimed):
		d = d.With(engine.ActionUpdate, reasonStop)
		d.Changes = []diff.Change{{Field: "operator", From: "stopped by an error", To: "another try"}}
	case found.Phase == engine.Pending && s.Intent == engine.IntentKeep:
		// An update that timed out is not done because its manifest is in place.
		d = d.With(engine.ActionWait, engine.ReasonNotReady)
		d.Notice = &engine.Notice{Summary: "ASO object is not ready", Detail: fmt.Sprintf("The apply waits for %s: %s", live.address, found.Status)}
	default:
		return d, false
	}
	return d, true
}

// lastStep is the zero step in a plan, and before an apply's first write.
func lastStep(s engine.Situation) engine.Step {
	if s.Progress == nil || s.Progress.Last == nil {
		return engine.Step{}
	}
	return *s.Progress.Last
}

// awaitedNote reports whether the apply's last wait was for the operator's note of a write, beside a report from before it.
func awaitedNote(s engine.Situation) bool {
	if s.Progress == nil || s.Progress.Waited.Before == nil {
		return false
	}
	return s.Progress.Waited.Reason == reasonOutcome || s.Progress.Waited.Before.Status == statusUnwritten
}

func afterFailedCreate(last engine.Step, live Live) engine.Reason {
	switch {
	case last.Reason != reasonManage:
		return reasonLookAgain
	case live.failed():
		return reasonGiveUp
	default:
		return reasonBackOff
	}
}
