package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-reconcile/internal/retry"
)

// parallelGroups is how many writes a collection has under way, and so how many a rate limit can refuse at once.
const parallelGroups = 8

// Member is one object of a collection, which one listing has observed and one resource looks after.
type Member[S Spec, L any] struct {
	Intent  Intent
	Request Request[S]
	// Object is nil when it is absent. It and Decision follow the member's writes.
	Object   *Object[L]
	Decision Decision
}

// Group is members whose writes follow one another without a break.
type Group[S Spec, L any] []*Member[S, L]

// Check returns what an apply would decide first for a member, which unlike a plan is held to what the plan saw.
func (r Reconciler[S, L]) Check(member *Member[S, L]) Decision {
	return r.decide(member.Intent, member.Request, member.Object, &Progress{})
}

// ApplyGroups carries out the members' decisions, a few groups at a time. Each write is conditional on what was
// listed, and a member that has changed since is observed and decided again. After an error no group is begun.
func (r Reconciler[S, L]) ApplyGroups(ctx context.Context, groups []Group[S, L]) error {
	// A group that has begun gets a moment to finish after ctx has ended.
	finishing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastLook, cancel) })()

	var workers errgroup.Group
	var failed atomic.Bool
	workers.SetLimit(parallelGroups)
	for _, group := range groups {
		workers.Go(func() (err error) {
			if failed.Load() {
				return nil
			}
			for i, within := 0, ctx; i < len(group) && err == nil; i, within = i+1, finishing {
				err = r.applyMember(within, group[i])
			}
			failed.CompareAndSwap(false, err != nil)
			return err
		})
	}
	err := workers.Wait()
	if unfinished, ok := errors.AsType[*retry.UnfinishedError](err); ok {
		unfinished.Ended = ctx.Err()
	}
	return err
}

func (r Reconciler[S, L]) applyMember(ctx context.Context, member *Member[S, L]) error {
	run := r.start(member.Intent, member.Request)
	run.object, run.source, run.decision = member.Object, fromReply, member.Decision
	run.loop.Deleting = member.Intent == IntentDestroy
	err := run.apply(ctx)
	member.Object, member.Decision = run.object, run.decision
	if err != nil {
		return fmt.Errorf("%s: %w", member.Request.Spec, err)
	}
	return nil
}
