package engine

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"terraform-provider-reconcile/internal/retry"
)

// run is one operation on one object: a loop of observing, deciding and acting.
type run[S Spec, L any] struct {
	Reconciler[S, L]
	intent  Intent
	request Request[S]
	record  Record
	retrier *retry.Loop
	// shared lets the driver answer from a listing.
	shared bool

	object   *Object[L]
	decision Decision
	// expected says that object is already known, so that the next attempt need not observe.
	expected bool
	// observed says that the backend has shown the object, or its absence.
	observed bool

	// wrote is set once a write may have taken effect.
	wrote bool
	took  Action
	// replacing is the marks that the object carried when this run set out to claim it.
	replacing []string
	// held is set once the object has been seen with our mark alone.
	held bool
	// withdrew is set once this run has met a rival and stood back.
	withdrew bool
	// createdAt is when the backend accepted our create.
	createdAt time.Time
	// deleted is the object as it was when the backend last accepted our delete.
	deleted *Observation
	// withdrawn is the refusal to end with once our probe is gone.
	withdrawn error
	// lastWrite and repeats notice a backend that accepts a write and does not keep it.
	lastWrite string
	repeats   int
}

func (r Reconciler[S, L]) start(intent Intent, request Request[S]) *run[S, L] {
	record := request.Record
	if record.NextClaim == "" {
		record.NextClaim = newClaim()
	}
	return &run[S, L]{
		Reconciler: r, intent: intent, request: request, record: record,
		retrier: r.Engine.loop(r.subject(request.Spec)),
	}
}

// loop repeats observe, decide and act until act is content.
func (r *run[S, L]) loop(ctx context.Context, act func(context.Context) error) error {
	key := r.key(cmp.Or(r.request.Spec.ImportID(), r.request.Spec.String()))
	return r.retrier.Run(ctx, func(ctx context.Context) error {
		// The lock is dropped between attempts, or a create could block the delete that it waits for.
		unlock, err := r.Engine.lock(ctx, key)
		if err != nil {
			return err
		}
		defer unlock()
		if err := r.look(ctx); err != nil {
			return err
		}
		return act(ctx)
	})
}

// look observes and decides.
func (r *run[S, L]) look(ctx context.Context) error {
	if !r.expected {
		if err := r.observe(ctx); err != nil {
			return err
		}
	}
	r.expected = false

	request := r.request
	request.Record = r.record
	situation := r.situation(r.intent, request, r.object)
	if r.intent == IntentKeep && !r.shared {
		situation.Changes = r.request.Record.Seen.shown(situation.Changes)
	}
	previous := r.decision
	r.decision = Decide(situation)
	if len(r.decision.Changes) < len(previous.Changes) {
		r.retrier.Reset()
	}
	r.logDecision(ctx)
	return r.checkScope(ctx)
}

func (r *run[S, L]) observe(ctx context.Context) error {
	// A write that rests on an old listing fails its condition, and the next look is exact.
	shared := r.shared || r.Type.ConditionalWrites && !r.observed && !r.wrote
	object, err := r.Type.Driver.Observe(ctx, Query[S]{Spec: r.request.Spec, ID: r.record.ID, Shared: shared})
	if err != nil {
		return err
	}
	if object, err = r.choose(object); err != nil {
		return err
	}
	r.object, r.observed = object, true
	return nil
}

func (r *run[S, L]) expect(object *Object[L]) {
	r.object, r.expected = object, true
}

// checkScope keeps another project's or cluster's answer from being taken for our object's.
func (r *run[S, L]) checkScope(ctx context.Context) error {
	scoper, ok := r.Type.Driver.(Scoper)
	if !ok {
		return nil
	}
	scope, err := scoper.Scope(ctx)
	if err != nil {
		return err
	}
	// Our claim identifies the object better than any name for the place does.
	if recorded := r.record.Scope; recorded != "" && recorded != scope && r.decision.Ownership != Held {
		if aliaser, ok := scoper.(Aliaser); !ok || aliaser.ScopeAlias() != recorded {
			return &ScopeError{Recorded: recorded, Connected: scope}
		}
	}
	r.record.Scope = scope
	return nil
}

// send makes one write and sees its operation out. On success the next attempt starts at once.
func (r *run[S, L]) send(ctx context.Context, write func() (Reply[L], error)) (Reply[L], error) {
	reply, err := write()
	if err == nil && reply.Operation != nil {
		err = r.retrier.Await(ctx, reply.Operation)
	}
	if class, _ := retry.Classify(err); class != retry.ClassConflict {
		r.wrote = true
	}
	if err != nil {
		return reply, err
	}
	if reply.Gone || reply.Object != nil {
		r.expect(reply.Object)
		r.observed = true
	}
	return reply, nil
}

func (r *run[S, L]) awaitOperation() error {
	return waiting("an operation on it is under way: %s", r.object.Status)
}

func (r *run[S, L]) refuse(reason Reason) error {
	refusal := &RefusedError{Decision: r.decision}
	refusal.Decision.Action, refusal.Decision.Reason = ActionRefuse, reason
	if r.object != nil {
		refusal.IDs = []string{r.object.ID}
	}
	return refusal
}

func (r *run[S, L]) observation() *Observation {
	if r.object == nil {
		return nil
	}
	return &r.object.Observation
}

func (r *run[S, L]) result() Result[L] {
	result := Result[L]{Decision: r.decision, Took: r.took, Record: r.record}
	if r.observed {
		result.Object, result.Record = r.object, r.record.after(r.observation(), r.Engine.owners)
	}
	return result
}

func (r *run[S, L]) logDecision(ctx context.Context) {
	fields := map[string]string{
		"object":   r.subject(r.request.Spec),
		"intent":   string(r.intent),
		"standing": r.decision.Ownership.String(),
		"action":   string(r.decision.Action),
		"changes":  strconv.Itoa(len(r.decision.Changes)),
	}
	if r.decision.Owner != "" {
		fields["owner"] = r.decision.Owner
	}
	if r.decision.Reason != "" {
		fields["reason"] = string(r.decision.Reason)
	}
	if r.object != nil {
		fields["phase"] = r.object.Phase.String()
	}
	r.Engine.log(ctx, "Decided", fields)
}
