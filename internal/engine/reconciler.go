package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"terraform-provider-reconcile/internal/ledger"
	"terraform-provider-reconcile/internal/retry"
)

// lastLook bounds the refresh after an error, so that Ctrl-C stays prompt.
const lastLook = 2 * time.Second

// Operations is all that a resource does. [Reconciler] is the implementation for one object.
type Operations[S Spec, L any] interface {
	// Refresh never writes, nor fails over ownership.
	Refresh(ctx context.Context, request Request[S]) (Result[L], error)
	// Preview says, in one attempt, what an apply would do, with warnings.
	Preview(ctx context.Context, intent Intent, request Request[S]) (Result[L], []Notice, error)
	Create(ctx context.Context, request Request[S]) (Result[L], error)
	Update(ctx context.Context, request Request[S]) (Result[L], error)
	Destroy(ctx context.Context, request Request[S]) (Result[L], error)
}

// Reconciler runs the lifecycle for one type of object.
type Reconciler[S Spec, L any] struct {
	Engine *Engine
	Type   ObjectType[S, L]
}

// Request is one resource as Terraform knows it.
type Request[S Spec] struct {
	Spec S
	// Applied, which is optional, is the spec in state.
	Applied *S
	// Overwrites, which is optional, limits a create.
	Overwrites *Overwrites
	// Ignored lists the parts that Spec has only because ignore_changes copied them from the object.
	Ignored []string
	// Copied is for [Situation.Copied].
	Copied bool
	// Successor is for a destroy.
	Successor Successor
	Preview   Preview
	Policy    Policy
	Record    Record
}

func (r Request[S]) declares() []string {
	ignored := slices.Sorted(slices.Values(r.Ignored))
	return slices.DeleteFunc(union(r.Spec.Declares(), nil), func(part string) bool {
		_, found := slices.BinarySearch(ignored, part)
		return found
	})
}

// Result is where an operation ended. It is filled in as far as it is known even when there is an error.
type Result[L any] struct {
	// Object is the last observation, or nil if the object is absent or was never seen.
	Object *Object[L]
	// Decision is the last one made, on Object.
	Decision Decision
	// Took is the write that set out to make or take the object, if any.
	Took Step
	// MayHold says that the object has, or may yet get, the marker of an operation that failed.
	MayHold bool
	Record  Record
}

// Create brings a new resource's object into being, or takes or uses the one that is there.
func (r Reconciler[S, L]) Create(ctx context.Context, request Request[S]) (Result[L], error) {
	request.Record = Record{NextClaim: request.Record.NextClaim}
	run := r.start(IntentCreate, request)
	r.Engine.ledger.Declare(r.Engine.marker(run.record.NextClaim), ledger.Claimed)
	// Under use and adopt the object is expected to be there, and use must not so much as try a write.
	expected := request.Policy.IfExists == IfExistsUse || request.Policy.IfExists == IfExistsAdopt
	// A resume may well find it, and a condition that fails late takes as long as a create.
	costly := request.Policy.Resume && !r.Type.ConditionalWrites
	if r.Type.ConditionalCreate && !expected && !costly {
		run.source = fromRecord
	}
	return run.converge(ctx)
}

// Update brings the object of a resource that is in state to what is wanted.
func (r Reconciler[S, L]) Update(ctx context.Context, request Request[S]) (Result[L], error) {
	return r.start(IntentKeep, request).converge(ctx)
}

// converge runs a create or an update, and records what it has declared.
func (r *run[S, L]) converge(ctx context.Context) (Result[L], error) {
	switch err := r.apply(ctx); {
	case err != nil && r.progress.Wrote:
		return r.refreshAfterError(ctx, err), err
	case err != nil || r.decision.Paused():
		return r.result(), err
	case r.decision.Reason == ReasonUsed && r.decision.Ownership != Held:
		r.record.Imported = false
	default:
		r.record.Declared, r.record.Creating = r.request.declares(), false
	}
	return r.result(), nil
}

// refreshAfterError finds out what a failed apply really did.
func (r *run[S, L]) refreshAfterError(ctx context.Context, failure error) Result[L] {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
	defer cancel()
	_, cutShort := errors.AsType[*retry.UnfinishedError](failure)
	due, accepted := len(r.decision.Changes), r.progress.Last != nil
	r.source = unobserved
	seen := r.loop.Run(ctx, r.look) == nil
	if !seen {
		r.source, r.record.Seen.Version = unobserved, ""
	}
	// A part that was never written may be someone else's.
	if accepted || r.intent == IntentCreate || seen && len(r.decision.Changes) < due || !seen && cutShort {
		r.record.Declared = union(r.record.Declared, r.request.declares())
	}
	result := r.result()
	if result.Object != nil {
		// A read that closely follows an interrupted write may not show it yet.
		mayShowLate := errors.Is(failure, context.Canceled) && r.progress.markedAsBeforeClaim(r.observation())
		result.MayHold = mayShowLate || slices.Contains(result.Object.Markers, r.Engine.marker(r.record.NextClaim))
	} else {
		result.MayHold = r.progress.Claim != nil && (cutShort || accepted && !seen)
	}
	return result
}

// Destroy deletes, releases or leaves the object.
func (r Reconciler[S, L]) Destroy(ctx context.Context, request Request[S]) (Result[L], error) {
	run := r.start(IntentDestroy, request)
	run.loop.Deleting = true
	if record := request.Record; r.Type.ConditionalWrites && record.Seen.Version != "" && request.Policy.OnDestroy != OnDestroyDetach {
		run.object, run.source = &Object[L]{Observation: *record.Observation()}, fromRecord
	}
	err := run.apply(ctx)
	if d := run.decision; d.Reason == ReasonNotOurs && (run.progress.Last != nil || d.Ownership == Unmarked && run.progress.Wrote) {
		// Our marker or our object went by our own hand, so there is nothing to warn of.
		run.decision.Reason = ""
	}
	if err == nil {
		run.declareDestroyed()
	}
	return run.result(), err
}

// declareDestroyed lets the resource's replacement take an object that is kept or detached, or that a read still shows.
func (r *run[S, L]) declareDestroyed() {
	for _, claim := range []string{r.record.Claim, r.record.NextClaim} {
		if claim != "" && r.decision.Reason != ReasonInUse {
			r.Engine.ledger.Declare(r.Engine.marker(claim), ledger.Abandoned)
		}
	}
	if last := r.progress.Last; last != nil && last.Action == ActionRelease {
		r.Engine.ledger.Declare(r.Key(r.record.ID), ledger.Detached)
	}
}

// TakesOver reports whether a destroy of this apply has left an object to the resource that replaces it.
func (r Reconciler[S, L]) TakesOver(object *Observation) bool {
	return r.Engine.siblingOn(object, "") == SiblingLeaves || r.Engine.ledger.Has(r.Key(object.ID), ledger.Detached)
}

// HeldBySibling reports whether a create of this apply has made or taken an object.
func (r Reconciler[S, L]) HeldBySibling(object *Observation) bool {
	return object.Phase != Terminating && r.Engine.siblingOn(object, "") == SiblingHolds
}

// Refresh observes the object and says what an update would do. It never writes, nor fails over ownership.
func (r Reconciler[S, L]) Refresh(ctx context.Context, request Request[S]) (Result[L], error) {
	return r.Look(ctx, IntentKeep, request)
}

// Look is Refresh for any intent.
func (r Reconciler[S, L]) Look(ctx context.Context, intent Intent, request Request[S]) (Result[L], error) {
	run := r.start(intent, request)
	err := run.loop.Run(ctx, run.look)
	return run.result(), err
}

// Preview says what an apply would do first, and what the driver has to say of that. It makes one
// attempt, since a plan can do without it.
func (r Reconciler[S, L]) Preview(ctx context.Context, intent Intent, request Request[S]) (_ Result[L], advice []Notice, _ error) {
	request.Preview.Intent, request.Preview.Resume, request.Preview.Ledger = intent, request.Policy.Resume, &r.Engine.ledger
	request.Preview.CurrentOwner, request.Preview.Declared, request.Preview.Successor = r.Engine.owners.Current, request.Record.Declared, request.Successor
	run := r.start(intent, request)
	err := run.look(ctx)
	if advisor, ok := r.Type.Driver.(Advisor[S, L]); ok && err == nil {
		run.decision.Preview = request.Preview
		advice, err = advisor.Advise(ctx, run.decision, request.Spec, run.object)
	}
	return run.result(), advice, err
}

// Find observes an object for a data source, by its ID if one is given. It returns nil if it is absent.
func (r Reconciler[S, L]) Find(ctx context.Context, spec S, id string) (object *Object[L], _ error) {
	err := r.Engine.Retry(ctx, r.subject(spec), func(ctx context.Context) (err error) {
		object, err = r.Type.Driver.Observe(ctx, Query[S]{Spec: spec, ID: id, Policy: Policy{IfExists: IfExistsUse}})
		return err
	})
	return object, err
}

// Decide applies the lifecycle table to an object that has been observed already.
func (r Reconciler[S, L]) Decide(intent Intent, request Request[S], object *Object[L]) Decision {
	return r.decide(intent, request, object, nil)
}

func (r Reconciler[S, L]) decide(intent Intent, request Request[S], object *Object[L], progress *Progress) Decision {
	record, driver := request.Record, r.Type.Driver
	s := Situation{Intent: intent, Policy: request.Policy, Owners: r.Engine.owners, Record: record, Object: object.Observed()}
	s.Copied, s.Progress = request.Copied, progress
	switch {
	case object == nil:
	case intent == IntentDestroy:
		if r.Engine.ledger.Has(r.Key(object.ID), ledger.Used) {
			s.Sibling = SiblingUses
		}
	default:
		s.Sibling = r.Engine.siblingOn(&object.Observation, record.NextClaim)
		if s.Changes = driver.Diff(request.Spec, object.Live, record.Declared); intent == IntentKeep && (progress != nil || request.Preview.Intent != "") {
			s.Changes = record.Seen.shown(s.Changes)
		}
		if progress != nil && len(s.Changes) > 0 {
			s.Unplanned = r.unplanned(s, request, object)
		}
	}
	if object != nil && request.Applied != nil && len(object.Markers) == 0 {
		s.AsApplied = len(driver.Diff(*request.Applied, object.Live, record.Declared)) == 0
	}
	if amender, ok := driver.(Amender[L]); ok {
		plain := s
		s.Amend = func(d Decision) Decision { return amender.Amend(plain, d, object) }
	}
	return Decide(s)
}

// Key tells an object from those of other types, whose IDs may be the same.
func Key(noun, id string) string { return noun + " " + strings.ToLower(id) }

// Key is [Key] for an object of this type.
func (r Reconciler[S, L]) Key(id string) string { return Key(r.Type.Noun, id) }

func (r Reconciler[S, L]) subject(spec S) string { return r.Type.Noun + " " + spec.String() }
