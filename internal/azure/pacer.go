package azure

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/transport"
)

const (
	// margin is added to a limit's window, for requests that overtake one another on the way.
	margin = time.Second
	// shortPause follows a 429 that does not say how long to wait.
	shortPause = 500 * time.Millisecond
	// steadyBurst lets an operation of a few requests recover from a stray 429 at once.
	steadyBurst = 3
)

// pacer holds back no request until Azure has throttled its kind, and then keeps that kind under its limit.
type pacer struct {
	mu    sync.Mutex
	lanes map[limit]*lane
}

// lane is the requests that draw on one limit.
type lane struct {
	limit
	// sent holds when the requests of the last window went, oldest first.
	sent []time.Time
	// pausedUntil is when the last 429 allowed the next request, or zero if there has been none.
	pausedUntil time.Time
	// steady spaces requests evenly. It is set once a 429 shows that sent is not all that counts
	// against the limit, as with a token bucket, another client or the run before.
	steady *rate.Limiter
}

func (p *pacer) lane(l limit) *lane {
	if p.lanes[l] == nil {
		if p.lanes == nil {
			p.lanes = map[limit]*lane{}
		}
		p.lanes[l] = &lane{limit: l}
	}
	return p.lanes[l]
}

// admit returns when the request may be sent.
func (p *pacer) admit(ctx context.Context, request *http.Request) error {
	for {
		wait, cause := p.take(request)
		if wait <= 0 {
			return nil
		}
		// Waiting here would end in a bare time-out. The engine waits just as well, and reports the cause.
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < wait {
			return retry.TransientAfter(fmt.Errorf("the limit that Azure sets on %s allows no more for %s", cause, wait.Round(time.Second)), wait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// take counts the request as sent, or says how long to wait before asking again, and for which limit.
func (p *pacer) take(request *http.Request) (time.Duration, limit) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, lanes := time.Now(), []*lane{p.lane(dnsLimit(request)), p.lane(armLimit(request))}
	for _, l := range lanes {
		if wait := l.wait(now); wait > 0 {
			return wait, l.limit
		}
	}
	for _, l := range lanes {
		if l.steady != nil {
			l.steady.ReserveN(now, 1)
		}
		l.sent = append(l.sent, now)
	}
	return 0, limit{}
}

func (l *lane) wait(now time.Time) time.Duration {
	for len(l.sent) > 0 && now.Sub(l.sent[0]) >= l.window+margin {
		l.sent = l.sent[1:]
	}
	wait := l.pausedUntil.Sub(now)
	switch {
	case l.pausedUntil.IsZero():
		return 0
	case l.steady != nil:
		wait = max(wait, time.Duration((1-l.steady.TokensAt(now))/float64(l.steady.Limit())*float64(time.Second)))
	}
	if !l.bucket && len(l.sent) >= l.requests {
		wait = max(wait, l.sent[len(l.sent)-l.requests].Add(l.window+margin).Sub(now))
	}
	return wait
}

// learn takes in a 429, whose body it uses up. No header of any other answer tells of Private DNS's limits.
func (p *pacer) learn(request *http.Request, response *http.Response) {
	if response.StatusCode != http.StatusTooManyRequests {
		return
	}
	body, _ := io.ReadAll(response.Body) // It is in memory.
	met := dnsLimit(request)
	if slices.Contains(armThrottles, (&answer{Response: response, body: body}).problem().Code) {
		met = armLimit(request)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	l := p.lane(met)
	// A request that was refused does not count.
	l.sent = l.sent[:max(0, len(l.sent)-1)]
	if until := time.Now().Add(cmp.Or(transport.RetryAfter(response.Header), shortPause)); until.After(l.pausedUntil) {
		l.pausedUntil = until
	}
	if l.steady == nil && (l.bucket || len(l.sent) < l.requests) {
		l.steady = rate.NewLimiter(rate.Every(l.window/time.Duration(l.requests))*0.98, steadyBurst)
	}
}
