package engine

import (
	"context"
	"time"

	"terraform-provider-reconcile/internal/retry"
)

// destroy takes one step towards the end of a resource. It returns nil when there is none left.
func (r *run[S, L]) destroy(ctx context.Context) error {
	switch r.decision.Action {
	case ActionRefuse:
		return r.refuse(r.decision.Reason)
	case ActionDelete:
		return r.delete(ctx)
	case ActionAwait:
		return r.awaitDelete()
	case ActionDetach:
		if err := r.checkProgress(ctx, "remove "+MarkerKey); err != nil {
			return err
		}
		marker, _ := r.Engine.owners.markerOn(r.observation())
		if err := r.release(ctx, marker); err != nil {
			return err
		}
		r.lastWrite = "remove " + MarkerKey
		return retry.ErrAgain
	case ActionLeave:
		if r.wrote && r.decision.Ownership == Unmarked {
			// The marker went by our own hand, so there is nothing to warn of.
			r.decision.Action = ActionNone
		}
	}
	return nil
}

func (r *run[S, L]) delete(ctx context.Context) error {
	if r.object.Phase == Busy {
		return r.awaitOperation()
	}
	if r.deleted != nil && r.deleted.Version == r.object.Version && r.deleted.ID == r.object.ID {
		return r.awaitDelete()
	}
	object := r.object
	if _, err := r.send(ctx, func() (Reply[L], error) { return r.Type.Driver.Delete(ctx, r.request.Spec, object) }); err != nil {
		return err
	}
	r.deleted = &object.Observation
	return retry.ErrAgain
}

// seeOut waits for a terminating object to go, finishing our owner's part of its delete.
func (r *run[S, L]) seeOut(ctx context.Context) error {
	r.createdAt = time.Time{}
	if r.decision.Ownership == Held || r.decision.Ownership == SameOwner {
		return r.delete(ctx)
	}
	return r.awaitDelete()
}

func (r *run[S, L]) awaitDelete() error {
	if r.object.Phase != Terminating {
		return waiting("it was deleted, but still shows")
	}
	return waiting("it is still being deleted: %s", r.object.Status)
}

func (r *run[S, L]) release(ctx context.Context, marker Marker) error {
	if r.object.Phase == Busy {
		return r.awaitOperation()
	}
	_, err := r.send(ctx, func() (Reply[L], error) { return r.Type.Driver.Release(ctx, r.object, marker.String()) })
	return err
}
