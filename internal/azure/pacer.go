package azure

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/transport"
)

const (
	// headroom is left in each limit for requests that overtake one another on the way.
	headroom = 10
	// Private DNS allows this many GETs in this long.
	getLimit  = 500
	getWindow = 5 * time.Minute
	// shortPause follows a 429 that does not say how long to wait.
	shortPause = 500 * time.Millisecond

	remainingHeader = "X-Ms-Ratelimit-Remaining-Subscription-"
)

// pacer keeps requests under the limits that Azure sets for each subscription.
type pacer struct {
	mu     sync.Mutex
	quotas map[string]*quota
}

type quota struct {
	// buckets mirror ARM's, by the names in its headers.
	buckets map[string]*rate.Limiter
	// pausedUntil is when the last 429 allowed the next request.
	pausedUntil time.Time
	// gets holds the times of the latest GETs. Not every subscription has the limit on them, so it is
	// kept to only while Azure reports that it is nearly spent.
	gets   []time.Time
	scarce bool
}

func (p *pacer) quota(request *http.Request) *quota {
	subscription, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(request.URL.Path), "/subscriptions/"), "/")
	if p.quotas[subscription] == nil {
		if p.quotas == nil {
			p.quotas = map[string]*quota{}
		}
		p.quotas[subscription] = &quota{buckets: map[string]*rate.Limiter{
			"Reads":   rate.NewLimiter(25, 250-headroom),
			"Writes":  rate.NewLimiter(10, 200-headroom),
			"Deletes": rate.NewLimiter(10, 200-headroom),
		}}
	}
	return p.quotas[subscription]
}

func bucketOf(request *http.Request) string {
	switch request.Method {
	case http.MethodGet:
		return "Reads"
	case http.MethodDelete:
		return "Deletes"
	default:
		return "Writes"
	}
}

// admit returns when the request may be sent.
func (p *pacer) admit(ctx context.Context, request *http.Request) error {
	for {
		wait := p.take(request)
		if wait <= 0 {
			return nil
		}
		// Waiting here would end in a bare time-out. The engine waits just as well, and reports the cause.
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < wait {
			return retry.TransientAfter(fmt.Errorf("the subscription's request limit allows nothing for %s", wait.Round(time.Second)), wait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// take counts the request as sent, or says how long to wait before asking again.
func (p *pacer) take(request *http.Request) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	q, now, get := p.quota(request), time.Now(), request.Method == http.MethodGet
	wait := q.pausedUntil.Sub(now)
	if get && q.scarce && len(q.gets) == getLimit-headroom {
		wait = max(wait, q.gets[0].Add(getWindow).Sub(now))
	}
	if wait > 0 {
		return wait
	}
	reservation := q.buckets[bucketOf(request)].ReserveN(now, 1)
	if wait = reservation.DelayFrom(now); wait > 0 {
		reservation.CancelAt(now)
		return wait
	}
	if get {
		q.gets = append(q.gets, now)
		q.gets = q.gets[max(0, len(q.gets)-(getLimit-headroom)):]
	}
	return 0
}

// learn takes in what an answer says of the limits, which earlier runs have drawn on too.
func (p *pacer) learn(request *http.Request, response *http.Response) {
	p.mu.Lock()
	defer p.mu.Unlock()
	q, now := p.quota(request), time.Now()
	if response.StatusCode == http.StatusTooManyRequests {
		if until := now.Add(cmp.Or(transport.RetryAfter(response.Header), shortPause)); until.After(q.pausedUntil) {
			q.pausedUntil = until
		}
	}
	name := bucketOf(request)
	if left, err := strconv.Atoi(response.Header.Get(remainingHeader + name)); err == nil {
		bucket := q.buckets[name]
		if excess := int(bucket.TokensAt(now)) - (left - headroom); excess > 0 {
			bucket.ReserveN(now, min(excess, bucket.Burst()))
		}
	}
	if left, err := strconv.Atoi(response.Header.Get(remainingHeader + "Resource-Requests")); err == nil && request.Method == http.MethodGet {
		q.scarce = left <= 3*headroom
	}
}
