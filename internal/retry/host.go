package retry

import (
	"sync"
	"time"
)

// A host is given up after this many tries, one after another, over at least this long.
const (
	fewTries = 3
	// Patience outlasts a tunnel or a gateway that is still coming up when the run starts.
	Patience = 8 * time.Second
)

// Host tracks whether what a setting names is there. One that has given a proper answer is having a bad
// moment when it fails, and one that never has is soon taken for a wrong setting. Its zero value is ready for use.
type Host struct {
	mu       sync.Mutex
	answered bool
	tries    int
	// first is when the first failed try began, and last when the latest one that counted ended.
	first, last time.Time
}

// Answered notes a proper answer.
func (h *Host) Answered() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answered = true
}

// Known reports whether there has been a proper answer.
func (h *Host) Known() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.answered
}

// FailedOften reports whether a few tries have failed, however quickly.
func (h *Host) FailedOften() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.tries >= fewTries
}

// Forget starts the count afresh, for what can stop working later in the run, as credentials can.
func (h *Host) Forget() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answered, h.tries = false, 0
}

// Failed notes a try that began at the given time, and reports whether to give the host up. Tries that
// overlap count as one, since one moment of silence fails them all.
func (h *Host) Failed(began time.Time) (giveUp bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.tries == 0 {
		h.first = began
	}
	if h.tries == 0 || !began.Before(h.last) {
		h.tries, h.last = h.tries+1, time.Now()
	}
	return !h.answered && h.tries >= fewTries && time.Since(h.first) >= Patience
}
