package azuresim

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// dnsLimits are Private DNS's documented requests a minute, by what is asked for and how.
var dnsLimits = map[string]map[string]int{
	"record sets": {"create": 60, "update": 60, "delete": 60, "get": 200, "list": 100},
	"links":       {"create": 60, "update": 60, "delete": 60, "get": 100, "list": 20},
	"zones":       {"create": 40, "update": 40, "delete": 40, "get": 200, "list": 60, "list in a group": 100},
}

// quota is what one subscription has left.
type quota struct {
	buckets map[string]*bucket     // ARM's, by verb
	windows map[string][]time.Time // the requests that Private DNS still counts, oldest first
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

func (r *request) quota() *quota {
	key := strings.ToLower(r.subscription)
	if r.quotas[key] == nil {
		r.quotas[key] = &quota{windows: map[string][]time.Time{}, buckets: map[string]*bucket{
			"read":   {size: 250, perSecond: 25},
			"write":  {size: 200, perSecond: 10},
			"delete": {size: 200, perSecond: 10},
		}}
	}
	return r.quotas[key]
}

func (r *request) throttle() *reply {
	if r.ThrottleARM {
		if wait := wholeSeconds(r.quota().buckets[r.verb()].take(r.now)); wait > 0 {
			return armError(http.StatusTooManyRequests, "SubscriptionRequestsThrottled",
				"Number of '%s' requests for subscription '%s' actor '%s' exceeded. Please try again after '%d' seconds after additional tokens are available.",
				r.verb(), r.subscription, objectID, wait).with("Retry-After", strconv.Itoa(wait))
		}
	}
	return nil
}

// throttleDNS counts a request against its limit in Private DNS. Polls have none.
func (r *request) throttleDNS(g *group) *reply {
	if !r.ThrottleDNS {
		return nil
	}
	what, how, scope := r.allowance(g)
	key, windows := strings.ToLower(what+" "+how+" "+scope), r.quota().windows
	start := r.now.Add(-time.Minute + 1)
	if r.FixedWindows {
		start = r.now.Truncate(time.Minute)
	}
	if windows[key] = slices.DeleteFunc(windows[key], start.After); len(windows[key]) >= dnsLimits[what][how] {
		return dnsError(http.StatusTooManyRequests, "Throttled", "Too many operations are requested. Current operation is throttled.").with("Retry-After", "10")
	}
	windows[key] = append(windows[key], r.now)
	return nil
}

// allowance says which limit a request draws on, and where within the subscription.
func (r *request) allowance(g *group) (what, how, scope string) {
	var z *zone
	if g != nil {
		z = g.zone(r.name)
	}
	what, scope = "zones", r.group+"/"+r.name
	exists := z != nil
	if r.isLink() {
		what, exists = "links", exists && z.link(r.child) != nil
	} else if r.childKind != "" {
		what, exists = "record sets", exists && z.recordSets[recordKey(strings.ToLower(r.child), strings.ToUpper(r.childKind))] != nil
	}
	switch {
	case r.name == "" && r.group != "":
		return what, "list in a group", scope
	case r.isCollection():
		return what, "list", scope
	case r.Method == http.MethodGet:
		return what, "get", scope
	case r.Method == http.MethodDelete:
		how = "delete"
	case exists || r.SharedWriteLimit:
		how = "update"
	default:
		how = "create"
	}
	if what == "zones" {
		scope = ""
	}
	return what, how, scope
}

// reportQuota tells the client what is left of ARM's limits. No header shows those of Private DNS.
func (r *request) reportQuota(answer *reply) {
	if r.ThrottleARM {
		b := r.quota().buckets[r.verb()]
		answer.with("X-Ms-Ratelimit-Remaining-Subscription-"+r.verb()+"s", strconv.Itoa(int(b.size-b.spent)))
	}
}
