package adapter

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// quietTime is how long a plan must go without news of the state before an object that no resource has
// named is taken to be in none. With no news at all this may be the start of an apply, whose first destroy gets startTime.
const quietTime, startTime = time.Second, 3 * time.Second

// role is what one resource's plan means to do with an object.
type role int

const (
	// loaded and reads say only that the object is in state: Terraform has loaded its resource, and has refreshed it.
	loaded role = iota
	reads
	keeps
	uses
	creates
	// deletes and leaves are a destroy that removes the object, and one that does not.
	deletes
	leaves
	// supports says that part of what a paused resource holds would go with the object.
	supports
	// tainted is inferred by await.
	tainted
	roles
)

// holding counts the resources that have each role.
type holding [roles]int

// holdings is what the resources of one state have said of each object during one command. Terraform shows a
// provider one resource at a time and in no set order, so whichever of two comes second reports their clash.
type holdings struct {
	// applying is set by the first create, update or delete. The plans that follow only repeat earlier ones.
	applying atomic.Bool

	mu      sync.Mutex
	objects map[string]holding
	// calls counts the calls under way, of which peak is the most there have been. informing counts those for
	// resources that are in state, and waiting those in await.
	calls, peak, informing, waiting int
	lastNews                        time.Time
	// destroying says that a destroy has been planned, and crowded that it may have others queued behind it.
	destroying, crowded bool
	refreshing          bool
}

// enter notes a refresh or a plan, until leave is called.
func (h *holdings) enter(inState bool) (leave func()) {
	count := func(by int) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.calls += by
		h.peak = max(h.peak, h.calls)
		if inState {
			h.informing += by
		}
		if inState || h.lastNews.IsZero() {
			h.lastNews = time.Now()
		}
	}
	count(1)
	return func() { count(-1) }
}

// add gives a resource a role, or takes it back if by is negative. It returns the roles from before.
func (h *holdings) add(key string, as role, by int) holding {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.objects == nil {
		h.objects = map[string]holding{}
	}
	before := h.objects[key]
	after := before
	after[as] += by
	h.objects[key] = after
	h.destroying = h.destroying || as == deletes || as == leaves
	h.refreshing = h.refreshing || as == reads
	return before
}

func (h *holdings) of(key string) holding {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.objects[key]
}

// await returns an object's roles once a resource in state has planned it, or none is likely to. sure is false
// if the calls that wait here may be what keeps Terraform from getting to that resource.
//
//nolint:unparam // It does not see the use of sure in a generic type's method.
func (h *holdings) await(ctx context.Context, key string, inState bool) (_ holding, sure bool) {
	wait := func(by int) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.waiting += by
		if inState {
			h.informing -= by
		}
	}
	wait(1)
	defer wait(-1)
	for ctx.Err() == nil {
		if held, done, sure := h.answer(key); done {
			return held, sure
		}
		time.Sleep(quietTime / 50)
	}
	return holding{}, false
}

func (h *holdings) answer(key string) (held holding, done, sure bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if held = h.objects[key]; held[keeps]+held[deletes]+held[leaves] > 0 || h.applying.Load() {
		return held, true, true
	}
	quiet := quietTime
	if !h.refreshing && !h.destroying {
		quiet = startTime
	}
	if h.informing > 0 || time.Since(h.lastNews) < quiet {
		return held, false, false
	}
	// Terraform loads a tainted resource, and refreshes it if it refreshes at all, but plans only a create for it.
	if held[reads] > held[uses] || held[loaded] > held[uses] && !h.refreshing {
		held[tainted] = 1
	}
	h.crowded = h.crowded || h.destroying && h.waiting >= h.peak
	return held, true, !h.crowded
}

// isPlanning reports whether this command is known to be a plan. One of an empty state looks like an apply's start.
func (h *holdings) isPlanning() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.refreshing || h.destroying
}
