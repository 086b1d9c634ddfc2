package engine

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"terraform-provider-reconcile/internal/ledger"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
)

// source is where a run's object came from.
type source int

const (
	unobserved source = iota
	// fromRecord and fromReply stand in for the next read.
	fromRecord
	fromReply
	fromBackend
)

// run is one operation on one object: a loop of observing, deciding and acting.
type run[S Spec, L any] struct {
	Reconciler[S, L]
	intent  Intent
	request Request[S]
	record  Record
	loop    *retry.Loop

	object   *Object[L]
	source   source
	decision Decision
	// progress is nil in a run that only reads.
	progress *Progress
	// repeats is how often the last write has had no effect.
	repeats int
}

func (r Reconciler[S, L]) start(intent Intent, request Request[S]) *run[S, L] {
	record := request.Record
	record.NextClaim = cmp.Or(record.NextClaim, mark.NewClaim())
	return &run[S, L]{Reconciler: r, intent: intent, request: request, record: record, loop: r.Engine.loop(r.subject(request.Spec))}
}

// apply repeats observe, decide and act until nothing is left to do.
func (r *run[S, L]) apply(ctx context.Context) error {
	r.progress = &Progress{}
	lock := r.Engine.lock(r.Key(cmp.Or(r.request.Spec.ImportID(), r.request.Spec.String())))
	err := r.loop.Run(ctx, func(ctx context.Context) error {
		// The lock is dropped between attempts, or a create could block the delete that it waits for.
		if err := lock.Acquire(ctx, 1); err != nil {
			return err
		}
		defer lock.Release(1)
		if err := r.look(ctx); err != nil {
			return err
		}
		if r.decision.Ownership == Held && !r.object.Incomplete && r.object.Phase != Terminating {
			r.progress.Held, r.record.ID = true, r.object.ID
		}
		if r.intent == IntentCreate && r.decision.Reason == ReasonUsed {
			r.Engine.ledger.Declare(r.Key(r.object.ID), ledger.Used)
		}
		return r.act(ctx)
	})
	if errors.Is(err, errUnsettled) {
		// The report has stood for long enough.
		return nil
	}
	return err
}

// look observes and decides.
func (r *run[S, L]) look(ctx context.Context) error {
	if err := r.observe(ctx); err != nil {
		return err
	}
	request, before := r.request, len(r.decision.Changes)
	request.Record = r.record
	if r.progress != nil {
		r.progress.Now = time.Now()
		if r.progress.Found == nil && r.source == fromBackend {
			r.progress.Found = append([]string{}, r.observation().Marks()...)
		}
	}
	r.decision = r.decide(r.intent, request, r.object, r.progress)
	// The pauses between one start and the next have to grow.
	if len(r.decision.Changes) < before && !r.progress.StartedAnew() {
		r.loop.Reset()
	}
	r.Engine.log(ctx, "Decided", map[string]string{
		"object": r.subject(request.Spec), "intent": string(r.intent), "ownership": r.decision.Ownership.String(), "owner": r.decision.Owner,
		"action": string(r.decision.Action), "reason": string(r.decision.Reason), "changes": strconv.Itoa(len(r.decision.Changes)),
	})
	return r.checkScope(ctx)
}

func (r *run[S, L]) observe(ctx context.Context) error {
	switch r.source {
	case fromRecord:
		r.source = unobserved
		return nil
	case fromReply:
		r.source = fromBackend
		return nil
	}
	query := Query[S]{
		Spec: r.request.Spec, Policy: r.request.Policy, ID: r.record.ID, Version: r.record.Seen.Version,
		// A write that rests on an old listing fails its condition, and the next look is exact.
		Shared: r.progress == nil || r.Type.ConditionalWrites && r.source == unobserved && !r.progress.Wrote,
		Ownership: func(object *Observation) Ownership {
			ownership, _ := r.Engine.owners.OwnershipOf(object, r.record.Claim, r.record.NextClaim)
			return ownership
		},
	}
	if r.intent == IntentCreate && r.progress == nil {
		query.IsNew = func(marker string) bool { return r.Engine.ledger.Has(marker, ledger.Claimed) }
	}
	object, err := r.Type.Driver.Observe(ctx, query)
	if err == nil {
		r.object, r.source = object, fromBackend
	}
	return err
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

func (r *run[S, L]) observation() *Observation { return r.object.Observed() }

func (r *run[S, L]) result() Result[L] {
	result := Result[L]{Decision: r.decision, Record: r.record}
	if r.progress != nil && r.progress.Claim != nil {
		result.Took = *r.progress.Claim
	}
	if r.source >= fromReply {
		result.Object, result.Record = r.object, r.record.after(r.observation(), r.Engine.owners)
	}
	return result
}
