package adapter

import (
	"context"

	"terraform-provider-reconcile/internal/engine"
)

// obstacle is an object that keeps another from being created.
type obstacle[S engine.Spec] struct {
	spec      S
	object    *engine.Observation
	ownership engine.Ownership
	owner     string
}

func (r *managed[M, S, L]) obstacles(ctx context.Context, want S, shared bool) ([]obstacle[S], error) {
	if r.kind.InTheWay == nil {
		return nil, nil
	}
	specs, err := r.kind.InTheWay(ctx, want, shared)
	if err != nil {
		return nil, err
	}
	var found []obstacle[S]
	for _, spec := range specs {
		object, err := r.kind.Driver().Driver.Observe(ctx, engine.Query[S]{Spec: spec, Shared: shared})
		if err != nil {
			return nil, err
		}
		if object != nil {
			ownership, owner := r.session.engine.Owners().OwnershipOf(object.Observed())
			found = append(found, obstacle[S]{spec, object.Observed(), ownership, owner})
		}
	}
	return found, nil
}

// removable reports whether the obstacle is one that a run of our owner made and may delete.
func (o obstacle[S]) removable(owners engine.Owners) bool {
	return o.ownership == engine.SameOwner && owners.MarkerOn(o.object).Claim != "" && !o.object.PauseMark
}

// deleteLeftover deletes an obstacle as the resource that made it would have.
func (r *managed[M, S, L]) deleteLeftover(ctx context.Context, leftover obstacle[S]) error {
	record := engine.Record{ID: leftover.object.ID, Claim: r.session.engine.Owners().MarkerOn(leftover.object).Claim}
	_, err := r.reconciler().Destroy(ctx, engine.Request[S]{Spec: leftover.spec, Record: record})
	return err
}
