// Package engine holds the reconcile logic that every resource shares: observe, decide, act, wait.
//
// It knows no Terraform type, no SDK and no backend, which reaches it through a [Driver]. Start reading at
// [Decide], a pure function of what is wanted and what was seen. A [Reconciler] repeats it until nothing is left to do.
package engine

import (
	"context"

	"golang.org/x/sync/semaphore"

	"terraform-provider-reconcile/internal/ledger"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/syncmap"
)

// Logger receives each decision, wait and retry.
type Logger func(ctx context.Context, message string, fields map[string]string)

// Sibling is what another resource has done with an object during this apply.
type Sibling int

// A sibling has created the object, has come to use it, or has been destroyed and has left its marker on it.
const (
	SiblingHolds Sibling = iota + 1
	SiblingUses
	SiblingLeaves
)

// Engine is what all the resources of one provider share during one run.
type Engine struct {
	owners  Owners
	log     Logger
	deletes retry.Deletes
	locks   syncmap.Map[string, *semaphore.Weighted]
	ledger  ledger.Ledger
}

// New returns an engine for one run. log may be nil.
func New(owners Owners, log Logger) *Engine {
	if log == nil {
		log = func(context.Context, string, map[string]string) {}
	}
	return &Engine{owners: owners, log: log}
}

// Owners returns who this engine acts for.
func (e *Engine) Owners() Owners { return e.owners }

// Ledger returns what this run remembers of its plan. Objects are in it by their [Key].
func (e *Engine) Ledger() *ledger.Ledger { return &e.ledger }

func (e *Engine) marker(claim string) string {
	return mark.Marker{Owner: e.owners.Current, Claim: claim}.String()
}

// siblingOn returns what the resources behind an object's markers have done, apart from the one with the given claim.
func (e *Engine) siblingOn(object *Observation, claim string) (sibling Sibling) {
	for _, marker := range object.markers() {
		switch {
		case marker == e.marker(claim):
		case e.ledger.Has(marker, ledger.Abandoned):
			return SiblingLeaves
		case e.ledger.Has(marker, ledger.Claimed):
			sibling = SiblingHolds
		}
	}
	return sibling
}

// Retry repeats a read that has no lifecycle, such as a listing. subject names what is read, for logs.
func (e *Engine) Retry(ctx context.Context, subject string, attempt func(context.Context) error) error {
	return e.loop(subject).Run(ctx, attempt)
}

func (e *Engine) loop(subject string) *retry.Loop {
	return &retry.Loop{Deletes: &e.deletes, OnPause: func(ctx context.Context, cause error) {
		e.log(ctx, "Waiting", map[string]string{"object": subject, "cause": cause.Error()})
	}}
}

func (e *Engine) lock(key string) *semaphore.Weighted {
	return e.locks.LoadOrStore(key, semaphore.NewWeighted(1))
}
