package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
)

const (
	// maxRepeats is how often one write is accepted without effect before that is an error.
	maxRepeats = 3
	// writeLag is how long an accepted write may take to show, and watchTime how long a silent watch is trusted.
	writeLag, watchTime = 10 * time.Second, 30 * time.Second
	// RaceTime is how long the other side of a race is given to withdraw.
	RaceTime = 3 * time.Second
)

var errUnsettled = errors.New("the object seems done, and that report may be an old one")

// act carries out the decision. It returns nil when nothing is left to do.
func (r *run[S, L]) act(ctx context.Context) error {
	switch d := r.decision; d.Action {
	case ActionNothing:
		if d.Retry == retry.ClassLagging {
			return retry.Lagging(errUnsettled, RaceTime)
		}
		return nil
	case ActionWait:
		r.progress.Waited = Step{Decision: d, Before: r.observation()}
		return r.wait(ctx, errors.New(explain(d.Reason, r.observation())))
	case ActionRefuse:
		refusal := &RefusedError{Decision: d, Object: r.observation()}
		switch d.Retry {
		case retry.ClassBlocked:
			return retry.Blocked(refusal)
		case retry.ClassLagging:
			return retry.Lagging(refusal, RaceTime)
		}
		return refusal
	default:
		err := r.write(ctx)
		if errors.As(err, new(waitError)) {
			return r.wait(ctx, err)
		}
		return err
	}
}

// wait has the next attempt start when the object changes, or after a pause if it cannot be watched.
func (r *run[S, L]) wait(ctx context.Context, cause error) error {
	if watcher, ok := r.Type.Driver.(Watcher[L]); ok && r.object != nil {
		if changed := watcher.Changed(ctx, r.object); changed != nil {
			return retry.Until(cause, changed, watchTime)
		}
	}
	return retry.Transient(cause)
}

func (r *run[S, L]) write(ctx context.Context) error {
	step := &Step{Decision: r.decision, Before: r.observation()}
	if err := r.checkRepeat(ctx, step); err != nil {
		return err
	}
	marker := r.marker()
	removes := step.Action == ActionDelete || step.Action == ActionRelease
	if !removes && (r.object == nil || !slices.Contains(r.object.Markers, marker.String())) {
		r.progress.Claim = step
	}
	reply, err := r.send(ctx, marker)
	if err == nil && reply.Operation != nil {
		err = r.loop.Await(ctx, reply.Operation)
	}
	if class, _ := retry.Classify(err); class != retry.ClassConflict {
		r.progress.Wrote = true
	}
	if err != nil {
		return err
	}
	step.Accepted, r.progress.Last = time.Now(), step
	if removes && r.intent != IntentDestroy {
		r.progress.Claim, r.progress.Held = nil, false
		if step.Reason != ReasonTerminating {
			// The pause before the next try is random, so that two runs that race fall out of step.
			r.progress.Undone = step
			return retry.Conflict(errors.New(string(step.Reason)))
		}
	}
	if reply.Gone || reply.Object != nil {
		r.object, r.source = reply.Object, fromReply
	}
	return retry.ErrAgain
}

func (r *run[S, L]) send(ctx context.Context, marker mark.Marker) (Reply[L], error) {
	driver, write := r.Type.Driver, Write[S, L]{
		Spec: r.request.Spec, Policy: r.request.Policy, Declared: r.record.Declared, Declares: r.request.declares(),
		Object: r.object, Marker: marker, Changes: r.decision.Changes, Reason: r.decision.Reason, Seen: r.request.Record.Seen,
		Successor: r.request.Successor,
	}
	if r.intent != IntentDestroy {
		write.Successor = SameAddress
	}
	switch {
	case r.decision.Action == ActionDelete:
		return driver.Delete(ctx, write)
	case r.decision.Action == ActionRelease:
		return driver.Release(ctx, r.object, marker.String())
	case r.object != nil:
		return driver.Update(ctx, write)
	}
	r.record.ID, r.progress.Held = "", false
	return driver.Create(ctx, r.request.Spec, marker)
}

// marker returns the marker to write, or the one on the object that a delete or a release is about.
func (r *run[S, L]) marker() mark.Marker {
	d, next := r.decision, mark.Marker{Owner: r.Engine.owners.Current, Claim: r.record.NextClaim}
	remakes := d.Action == ActionCreate && r.progress.StartedAnew() && r.record.Claim != ""
	switch {
	case remakes, d.Reason == ReasonRestore, d.Action == ActionDelete && d.Ownership == Unmarked:
		return mark.Marker{Owner: next.Owner, Claim: r.record.Claim}
	case d.Ownership == Held || d.Action == ActionDelete || d.Action == ActionRelease:
		return r.Engine.owners.MarkerOn(r.observation(), r.record.NextClaim, r.record.Claim)
	default:
		return next
	}
}

// checkRepeat ends a loop in which the backend accepts a write and the object stays as it was.
func (r *run[S, L]) checkRepeat(ctx context.Context, step *Step) error {
	last := r.progress.Last
	if last == nil || last == r.progress.Undone || step.Before == nil || step.Action == ActionDelete || step.String() != last.String() {
		r.repeats = 0
		return nil
	}
	err := fmt.Errorf("the backend accepted the write and did not keep it: %s", step)
	unmoved := last.Before != nil && last.Before.Version == step.Before.Version
	if unmoved && time.Since(last.Accepted) < writeLag {
		return retry.Transient(err)
	}
	if r.repeats++; r.repeats < maxRepeats && !unmoved {
		return r.loop.Pause(ctx, err)
	}
	if step.Action != ActionUpdate || step.Before.Incomplete || step.Before.Phase == Failed || r.repeats > maxRepeats ||
		slices.ContainsFunc(step.Changes, func(c diff.Change) bool { return !c.Overridable }) {
		return err
	}
	r.record.Overridden = diff.Describe(step.Changes)
	return retry.ErrAgain
}

// String says what the write is meant to fix.
func (s *Step) String() string {
	var lines []string
	if s.Before != nil && (s.Ownership != Held || s.Before.Incomplete || s.Action == ActionRelease) {
		lines = append(lines, fmt.Sprintf("%s: is %q", mark.OwnerKey, s.Before.Marks()))
	}
	lines = append(lines, diff.Describe(s.Changes)...)
	return strings.Join(append(lines, strings.TrimSuffix(string(s.Action)+": "+string(s.Reason), ": ")), "; ")
}
