package retry

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	firstPause = 100 * time.Millisecond
	// Slower polling than this would leave a finished object waiting; faster would eat API budgets.
	longestPause = 10 * time.Second
)

// backoff yields pauses that double, with jitter so that racing runs fall out of step.
type backoff struct{ last time.Duration }

// next returns the next pause, or the one that the server asked for if that is longer.
func (b *backoff) next(asked time.Duration) time.Duration {
	b.last = min(max(2*b.last, firstPause), longestPause)
	return max(asked, b.last/2+rand.N(b.last/2))
}

// sleep ends early when woken, which a nil channel never is.
func sleep(ctx context.Context, pause time.Duration, wake <-chan struct{}) error {
	select {
	case <-time.After(pause):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err()
}
