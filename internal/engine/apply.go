package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-reconcile/internal/retry"
)

const (
	// readLag is how long an object may read as absent after the backend accepted its create.
	readLag = 2 * time.Minute
	// maxRepeats is how often one write is accepted without effect before that is an error.
	maxRepeats = 3
	// salvageTime bounds the last look after a failed update, so that Ctrl-C stays prompt.
	salvageTime = 2 * time.Second
)

// apply runs a create or an update to its end.
func (r *run[S, L]) apply(ctx context.Context) (Result[L], error) {
	if err := r.loop(ctx, r.converge); err != nil {
		return r.result(), err
	}
	switch {
	case r.decision.Action == ActionHold:
	case r.decision.Action == ActionTrack && r.decision.Ownership != Held:
		r.record.Imported = false
	default:
		r.record.Declared = union(r.request.Spec.Declares(), nil)
	}
	return r.result(), nil
}

// salvage finds out what a failed update really did.
func (r *run[S, L]) salvage(ctx context.Context) Result[L] {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), salvageTime)
	defer cancel()
	r.expected = false
	r.observed = r.retrier.Run(ctx, r.look) == nil
	r.record.Declared = union(r.record.Declared, r.request.Spec.Declares())
	if !r.observed {
		r.record.Seen.Version = ""
	}
	return r.result()
}

// converge takes one step towards what is wanted. It returns nil when there is none left.
func (r *run[S, L]) converge(ctx context.Context) error {
	if r.withdrawn != nil && r.object == nil {
		return r.withdrawn
	}
	if err := r.settleRivalry(ctx); err != nil {
		return err
	}
	if err := r.checkPlanHolds(); err != nil {
		return err
	}
	if r.decision.Ownership == Held && !r.object.Incomplete && r.object.Phase != Terminating {
		r.held, r.record.ID = true, r.object.ID
	}
	if r.decision.Ownership == Unmarked && !r.createdAt.IsZero() && !r.held {
		return errors.New("it was created, but the backend did not keep its ownership marker")
	}

	switch r.decision.Action {
	case ActionHold:
		return nil
	case ActionTrack:
		if r.intent == IntentCreate {
			r.Engine.noteUsed(r.key(r.object.ID))
		}
		return nil
	case ActionNone:
		// A change of settings alone does not wait, since it may be the way out of a stuck object.
		if r.object.Phase == Pending && (r.wrote || r.intent == IntentCreate) {
			return waiting("it is not ready: %s", r.object.Status)
		}
		return nil
	case ActionRefuse:
		return r.refusal()
	case ActionRecreate:
		return r.seeOut(ctx)
	case ActionReprobe, ActionWithdraw:
		return r.removeProbe(ctx)
	case ActionSuspend:
		return r.suspend(ctx)
	default:
		if r.object == nil {
			return r.create(ctx)
		}
		return r.update(ctx)
	}
}

// checkPlanHolds stops an update whose object has gone or changed hands since the plan was made.
func (r *run[S, L]) checkPlanHolds() error {
	seen, action := r.request.Record.Seen, r.decision.Action
	switch {
	case r.intent != IntentKeep || seen.Leaving || action.Quiet():
		return nil
	case action == ActionCreate || action == ActionRecreate:
		return r.refuse(ReasonVanished)
	case action == ActionRefuse || r.decision.Ownership == Held:
		return nil
	}
	if r.newMarks(seen.Marks) || r.decision.Ownership == Unmarked && len(seen.Marks) > 0 && !r.wrote {
		return r.refuse(ReasonOwnerChanged)
	}
	return nil
}

func (r *run[S, L]) refusal() error {
	if r.createdByThisRun() {
		return r.refuse(ReasonDeclaredMore)
	}
	err := r.refuse(r.decision.Reason)
	if r.intent == IntentCreate && r.decision.Ownership == SameOwner && r.decision.Reason != ReasonPaused {
		// A renamed resource meets its old self, which Terraform deletes in no particular order.
		return retry.Blocked(err)
	}
	if r.raceUnsettled() {
		return retry.Blocked(err)
	}
	return err
}

func (r *run[S, L]) createdByThisRun() bool {
	if r.intent != IntentCreate || r.decision.Ownership != SameOwner {
		return false
	}
	return slices.ContainsFunc(r.object.Markers, func(text string) bool {
		marker, _ := ParseMarker(text)
		return marker.Claim != r.record.NextClaim && r.Engine.issued(marker.Claim)
	})
}

func (r *run[S, L]) create(ctx context.Context) error {
	if !r.createdAt.IsZero() && time.Since(r.createdAt) < readLag {
		return waiting("it was created, but does not show yet")
	}
	r.took, r.record.ID, r.replacing, r.held = ActionCreate, "", nil, false
	_, err := r.send(ctx, func() (Reply[L], error) {
		return r.Type.Driver.Create(ctx, r.request.Spec, r.marker(r.record.NextClaim))
	})
	if err != nil {
		return err
	}
	r.createdAt = time.Now()
	return retry.ErrAgain
}

func (r *run[S, L]) update(ctx context.Context) error {
	if r.createdByThisRun() {
		return r.refuse(ReasonDeclaredMore)
	}
	if r.object.Phase == Busy {
		return r.awaitOperation()
	}
	write := Write[S, L]{
		Spec: r.request.Spec, Declared: r.record.Declared, Object: r.object,
		Marker: r.markerToWrite(), Changes: r.decision.Changes,
		Engage: r.decision.Action == ActionEngage, Settle: r.decision.Action == ActionSettle,
	}
	summary := r.summarise(write)
	if err := r.checkProgress(ctx, summary); err != nil {
		return err
	}
	if r.decision.Action != ActionUpdate && !slices.Contains(r.object.Markers, write.Marker.String()) {
		r.took, r.replacing = r.decision.Action, r.object.marks()
	}
	if _, err := r.send(ctx, func() (Reply[L], error) { return r.Type.Driver.Update(ctx, write) }); err != nil {
		return err
	}
	r.lastWrite = summary
	return retry.ErrAgain
}

func (r *run[S, L]) markerToWrite() Marker {
	if r.decision.Action == ActionRestore {
		return r.marker(r.record.Claim)
	}
	if r.decision.Ownership == Held {
		marker, _ := r.Engine.owners.markerOn(r.observation())
		return marker
	}
	return r.marker(r.record.NextClaim)
}

func (r *run[S, L]) marker(claim string) Marker {
	return Marker{Owner: r.Engine.owners.Current, Claim: claim}
}

// summarise says what a write is meant to mend.
func (r *run[S, L]) summarise(write Write[S, L]) string {
	var lines []string
	if r.decision.Ownership != Held || r.object.Incomplete {
		lines = append(lines, Changed(MarkerKey, fmt.Sprintf("%q", r.object.marks()), write.Marker.String()).String())
	}
	for _, change := range write.Changes {
		lines = append(lines, change.String())
	}
	if r.object.Phase == Failed {
		lines = append(lines, r.object.Status)
	}
	return strings.Join(lines, "; ")
}

// checkProgress ends a loop in which the backend accepts a write and the object stays as it was.
func (r *run[S, L]) checkProgress(ctx context.Context, summary string) error {
	if r.object.Phase == Failed && len(r.decision.Changes) == 0 && r.held && (r.lastWrite != "" || !r.createdAt.IsZero()) {
		return fmt.Errorf("it has failed: %s", r.object.Status)
	}
	if summary != r.lastWrite {
		r.repeats = 0
		return nil
	}
	err := fmt.Errorf("the backend accepted the write and did not keep it: %s", summary)
	if r.repeats++; r.repeats >= maxRepeats {
		return err
	}
	return r.retrier.Pause(ctx, err)
}
