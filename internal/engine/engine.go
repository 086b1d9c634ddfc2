package engine

import (
	"context"
	"fmt"
	"sync"

	"terraform-provider-reconcile/internal/retry"
)

// Logger receives each decision, wait and retry.
type Logger func(ctx context.Context, message string, fields map[string]string)

// Engine is what all the resources of one provider share during one run.
type Engine struct {
	owners Owners
	log    Logger

	mu     sync.Mutex
	locks  map[string]*objectLock
	claims map[string]bool
	// used holds the objects that a create of this run has set out to track.
	used    map[string]bool
	deletes retry.Deletes
}

// New returns an engine for one run. log may be nil.
func New(owners Owners, log Logger) *Engine {
	if log == nil {
		log = func(context.Context, string, map[string]string) {}
	}
	return &Engine{owners: owners, log: log, locks: map[string]*objectLock{}, claims: map[string]bool{}, used: map[string]bool{}}
}

// Owners returns who this engine acts for.
func (e *Engine) Owners() Owners { return e.owners }

type objectLock struct {
	held  chan struct{}
	users int
}

// lock serialises the operations on one object.
func (e *Engine) lock(ctx context.Context, key string) (unlock func(), err error) {
	e.mu.Lock()
	l := e.locks[key]
	if l == nil {
		l = &objectLock{held: make(chan struct{}, 1)}
		e.locks[key] = l
	}
	l.users++
	e.mu.Unlock()

	leave := func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if l.users--; l.users == 0 {
			delete(e.locks, key)
		}
	}
	select {
	case l.held <- struct{}{}:
		return func() { <-l.held; leave() }, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}

// setIssued notes whether a claim belongs to a create of this run.
func (e *Engine) setIssued(claim string, issued bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.claims[claim] = issued
}

func (e *Engine) issued(claim string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.claims[claim]
}

func (e *Engine) noteUsed(key string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.used[key] = true
}

func (e *Engine) isUsed(key string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.used[key]
}

func (e *Engine) loop(subject string) *retry.Loop {
	return &retry.Loop{Deletes: &e.deletes, OnPause: func(ctx context.Context, cause error) {
		e.log(ctx, "Waiting", map[string]string{"object": subject, "cause": cause.Error()})
	}}
}

// Retry repeats a read that has no lifecycle, such as a listing. subject names what is read, for logs.
func (e *Engine) Retry(ctx context.Context, subject string, attempt func(context.Context) error) error {
	return e.loop(subject).Run(ctx, attempt)
}

func waiting(format string, args ...any) error {
	return retry.Transient(fmt.Errorf(format, args...))
}
