package azuresim_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

func TestEachBucketEmptiesAndRefillsOnItsOwn(t *testing.T) {
	c := newClient(t, azuresim.Switches{ThrottleARM: true})
	record := c.zone("corp.internal") + "/A/www"
	for _, tc := range []struct {
		method          string
		size, perSecond int
	}{{http.MethodPut, 200, 10}, {http.MethodGet, 250, 25}, {http.MethodDelete, 200, 10}} {
		for _, allowed := range []int{tc.size, tc.perSecond} {
			for i := range allowed {
				if a := c.do(tc.method, record, address); a.status >= 300 {
					t.Fatalf("%s %d of %d got %d", tc.method, i+1, allowed, a.status)
				}
			}
			c.do(tc.method, record, address).is(429, "SubscriptionRequestsThrottled").sends("Retry-After", "1")
			c.wait(time.Second)
		}
	}
}

func TestPrivateDNSLimitsEachKindOfRequestInEachZone(t *testing.T) {
	c := newClient(t, azuresim.Switches{ThrottleDNS: true})
	zone, other := c.zone("corp.internal"), c.zone("other.internal")
	for _, tc := range []struct {
		method, path, body string
		limit              int
	}{
		{http.MethodPut, "/A/new#", address, 60},
		{http.MethodPut, "/A/new0", address, 60},
		{http.MethodGet, "/A/new0", "", 200},
		{http.MethodGet, "/ALL", "", 100},
		{http.MethodDelete, "/A/new#", "", 60},
		{http.MethodGet, "/virtualNetworkLinks", "", 20},
		{http.MethodGet, "", "", 200},
	} {
		path := func(i int) string { return strings.ReplaceAll(tc.path, "#", strconv.Itoa(i)) }
		for i := range tc.limit {
			if a := c.do(tc.method, zone+path(i), tc.body); a.status >= 300 {
				t.Fatalf("%s got %d as number %d of %d", a.call, a.status, i+1, tc.limit)
			}
		}
		c.do(tc.method, zone+path(tc.limit), tc.body).is(429, "Throttled").sends("Retry-After", "10")
		if a := c.do(tc.method, other+path(0), tc.body); a.status >= 300 {
			t.Errorf("%s got %d", a.call, a.status)
		}
	}
	c.wait(59 * time.Second)
	c.get(zone).is(429, "Throttled")
	c.wait(time.Second)
	c.get(zone).is(200, "")
}

func TestZoneWritesShareTheirSubscriptionsLimitAndPollsHaveNone(t *testing.T) {
	c := newClient(t, azuresim.Switches{ThrottleDNS: true, FixedWindows: true})
	c.wait(50 * time.Second)
	for i := range 40 {
		c.succeeds(c.put(zoneID("z"+strconv.Itoa(i)+".internal"), global))
	}
	c.put(zoneID("late.internal"), global).is(429, "Throttled")
	c.put(azuresim.ZoneID(azuresim.SecondSubscriptionID, azuresim.ResourceGroup, "late.internal"), global).is(202, "")
	c.wait(10 * time.Second)
	c.put(zoneID("late.internal"), global).is(202, "")
}

func TestNarrowestScopeSetsTheSwitches(t *testing.T) {
	c := newClient(t, azuresim.Switches{RetryAfter: 1500 * time.Millisecond})
	c.SetFor(zoneID("FAST.internal"), azuresim.Switches{})
	c.put(zoneID("fast.internal"), global).sends("Retry-After", "0")
	c.put(zoneID("fast.internal.not"), global).sends("Retry-After", "2").sends("Retry-After-Ms", "1500")
}

func TestLatencyDelaysRequestsSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t, azuresim.Switches{Latency: time.Second})
		zone, start := c.zone("corp.internal"), time.Now()
		statuses := make(chan int)
		for range 3 {
			go func() { statuses <- c.get(zone).status }()
		}
		for range 3 {
			if status, took := <-statuses, time.Since(start); status != http.StatusOK || took != time.Second {
				t.Errorf("got %d after %v, want 200 after 1s", status, took)
			}
		}
	})
}
