package engine

import (
	"context"
	"sync"
	"time"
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
	used     map[string]bool
	deleting int
	// lastDelete is when a delete last ended.
	lastDelete time.Time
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

// beginDelete notes a delete under way.
func (e *Engine) beginDelete() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.deleting++
}

// endDelete notes that a delete is over, or that it is held up by a conflict of its own.
func (e *Engine) endDelete(over bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.deleting--
	if over {
		e.lastDelete = time.Now()
	}
}

// contentionGrace is how long a conflict waits for Terraform to start the delete that would end it.
const contentionGrace = 3 * time.Second

// mayClear reports whether a conflict that was first met at since could still be ended by one of
// this run's deletes.
func (e *Engine) mayClear(since time.Time) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.deleting > 0 || time.Since(since) < contentionGrace || time.Since(e.lastDelete) < contentionGrace
}
