package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Reconciler runs the lifecycle for one kind of object.
type Reconciler[S Spec, L any] struct {
	Engine *Engine
	Type   ObjectType[S, L]
}

// Request is one resource as Terraform knows it.
type Request[S Spec] struct {
	Spec S
	// Applied is the spec in state, where it may differ from Spec.
	Applied *S
	Policy  Policy
	Record  Record
}

// Result is where an operation ended. It is filled in as far as it is known even when there is an error.
type Result[L any] struct {
	// Object is the last observation, or nil if the object is absent or was never seen.
	Object *Object[L]
	// Decision is the last one made, on Object.
	Decision Decision
	// Took is the way in which the operation came to hold the object, if it did not at the start.
	Took   Action
	Record Record
}

// Create brings a new resource's object into being, or takes or tracks the one that is there.
func (r Reconciler[S, L]) Create(ctx context.Context, request Request[S]) (Result[L], error) {
	request.Record = Record{}
	run := r.start(IntentCreate, request)
	claim := run.record.NextClaim
	r.Engine.setIssued(claim, true)
	// Under use and adopt the object is expected to be there, and use must not so much as try a write.
	if r.Type.ConditionalCreate && request.Policy.IfExists != IfExistsUse && request.Policy.IfExists != IfExistsAdopt {
		run.expect(nil)
	}
	result, err := run.apply(ctx)
	if err != nil {
		r.Engine.setIssued(claim, false)
	}
	return result, err
}

// Update brings the object of a resource that is in state to what is wanted.
func (r Reconciler[S, L]) Update(ctx context.Context, request Request[S]) (Result[L], error) {
	run := r.start(IntentKeep, request)
	result, err := run.apply(ctx)
	if err != nil && run.wrote {
		return run.salvage(ctx), err
	}
	return result, err
}

// Destroy deletes, detaches or leaves the object.
func (r Reconciler[S, L]) Destroy(ctx context.Context, request Request[S]) (Result[L], error) {
	run := r.start(IntentDestroy, request)
	run.retrier.Deleting = true
	if record := request.Record; r.Type.ConditionalWrites && record.Seen.Version != "" && request.Policy.OnDestroy != OnDestroyDetach {
		run.expect(&Object[L]{Observation: Observation{ID: record.ID, Version: record.Seen.Version, Markers: record.Seen.Marks}})
	}
	err := run.loop(ctx, run.destroy)
	return run.result(), err
}

// Refresh observes the object and says what an update would do. It never writes, and never fails
// over ownership.
func (r Reconciler[S, L]) Refresh(ctx context.Context, request Request[S]) (Result[L], error) {
	run := r.start(IntentKeep, request)
	run.shared = true
	err := run.retrier.Run(ctx, run.look)
	return run.result(), err
}

// Preview says what an apply would do first, and what the driver has to say of that. It makes one
// attempt, since a plan can do without it.
func (r Reconciler[S, L]) Preview(ctx context.Context, intent Intent, request Request[S]) (Result[L], []Notice, error) {
	run := r.start(intent, request)
	run.shared = true
	if err := run.look(ctx); err != nil {
		return run.result(), nil, err
	}
	advisor, ok := r.Type.Driver.(Advisor[S, L])
	if !ok {
		return run.result(), nil, nil
	}
	notices, err := advisor.Advise(ctx, run.decision, request.Spec, run.object)
	return run.result(), notices, err
}

// Find observes an object for a data source, by its ID if one is given. It returns nil if it is absent.
func (r Reconciler[S, L]) Find(ctx context.Context, spec S, id string) (*Object[L], error) {
	var object *Object[L]
	err := r.Engine.Retry(ctx, r.subject(spec), func(ctx context.Context) (err error) {
		object, err = r.Type.Driver.Observe(ctx, Query[S]{Spec: spec, ID: id})
		return err
	})
	if err == nil && object != nil && len(object.Duplicates) > 0 {
		return nil, ambiguous(object)
	}
	return object, err
}

// Decide applies the lifecycle table to an object that has been observed already.
func (r Reconciler[S, L]) Decide(intent Intent, request Request[S], object *Object[L]) Decision {
	return Decide(r.situation(intent, request, object))
}

func (r Reconciler[S, L]) situation(intent Intent, request Request[S], object *Object[L]) Situation {
	s := Situation{Intent: intent, Policy: request.Policy, Owners: r.Engine.owners, Record: request.Record}
	if object == nil {
		return s
	}
	s.Object = &object.Observation
	if intent == IntentDestroy {
		s.Used = r.Engine.isUsed(r.key(object.ID))
		return s
	}
	s.Changes = r.Type.Driver.Diff(request.Spec, object.Live, request.Record.Declared)
	if request.Applied != nil && len(object.Markers) == 0 {
		s.AsApplied = len(r.Type.Driver.Diff(*request.Applied, object.Live, request.Record.Declared)) == 0
	}
	return s
}

// key tells an object from those of other kinds, whose IDs may be the same.
func (r Reconciler[S, L]) key(id string) string {
	return r.Type.Noun + " " + strings.ToLower(id)
}

func (r Reconciler[S, L]) subject(spec S) string {
	return r.Type.Noun + " " + spec.String()
}

func ambiguous[L any](object *Object[L]) error {
	ids := []string{object.ID}
	for _, duplicate := range object.Duplicates {
		ids = append(ids, duplicate.ID)
	}
	slices.Sort(ids)
	return &RefusedError{Decision: Decision{Action: ActionRefuse, Reason: ReasonAmbiguous}, IDs: ids}
}

// IsRefusal returns the refusal within an error, if there is one.
func IsRefusal(err error) (*RefusedError, bool) {
	return errors.AsType[*RefusedError](err)
}
