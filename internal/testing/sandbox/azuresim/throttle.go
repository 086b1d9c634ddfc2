package azuresim

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	getLimit  = 500
	getWindow = 5 * time.Minute
)

// quota is what one subscription has left.
type quota struct {
	buckets map[string]*bucket // by verb
	gets    []time.Time        // those within getWindow, oldest first
}

type bucket struct {
	size, perSecond float64
	spent           float64
	at              time.Time
}

// take spends a token, or says how long it is until there is one.
func (b *bucket) take(now time.Time) time.Duration {
	b.spent, b.at = max(0, b.spent-now.Sub(b.at).Seconds()*b.perSecond), now
	if short := b.spent + 1 - b.size; short > 0 {
		return time.Duration(short / b.perSecond * float64(time.Second))
	}
	b.spent++
	return 0
}

func (q *quota) takeGet(now time.Time) time.Duration {
	for len(q.gets) > 0 && now.Sub(q.gets[0]) >= getWindow {
		q.gets = q.gets[1:]
	}
	if len(q.gets) >= getLimit {
		return q.gets[0].Add(getWindow).Sub(now)
	}
	q.gets = append(q.gets, now)
	return 0
}

func (r *request) quota() *quota {
	key := strings.ToLower(r.subscription)
	if r.quotas[key] == nil {
		r.quotas[key] = &quota{buckets: map[string]*bucket{
			"read":   {size: 250, perSecond: 25},
			"write":  {size: 200, perSecond: 10},
			"delete": {size: 200, perSecond: 10},
		}}
	}
	return r.quotas[key]
}

func (r *request) countsAsGet() bool {
	return r.ThrottleGets && r.Method == http.MethodGet && r.kind != ""
}

func (r *request) throttle() *reply {
	if r.ThrottleARM {
		if wait := wholeSeconds(r.quota().buckets[r.verb()].take(r.now)); wait > 0 {
			return armError(http.StatusTooManyRequests, "SubscriptionRequestsThrottled",
				"Number of '%s' requests for subscription '%s' actor '%s' exceeded. Please try again after '%d' seconds after additional tokens are available.",
				r.verb(), r.subscription, objectID, wait).with("Retry-After", strconv.Itoa(wait))
		}
	}
	if r.countsAsGet() {
		if wait := wholeSeconds(r.quota().takeGet(r.now)); wait > 0 {
			return armError(http.StatusTooManyRequests, "ResourceRequestsThrottled",
				"Number of requests for action '%s/read' exceeded the limit of '%d' for time interval '00:05:00'. Please try again after '%d' seconds.",
				zoneType, getLimit, wait).with("Retry-After", strconv.Itoa(wait))
		}
	}
	return nil
}

// reportQuota tells the client what is left of the limits that are turned on.
func (r *request) reportQuota(answer *reply) {
	const prefix = "X-Ms-Ratelimit-Remaining-Subscription-"
	if r.ThrottleARM {
		b := r.quota().buckets[r.verb()]
		answer.with(prefix+r.verb()+"s", strconv.Itoa(int(b.size-b.spent)))
	}
	if r.countsAsGet() {
		answer.with(prefix+"Resource-Requests", strconv.Itoa(getLimit-len(r.quota().gets)))
	}
}
