package azuresim_test

import (
	"net/http"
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

func TestGetLimitCountsPollsAndSparesWritesAndOtherSubscriptions(t *testing.T) {
	c := newClient(t, azuresim.Switches{ThrottleGets: true})
	zone := zoneID("corp.internal")
	c.poll(c.put(zone, global)).sends("X-Ms-Ratelimit-Remaining-Subscription-Resource-Requests", "499")
	c.wait(time.Minute)
	for range 499 {
		c.get(zone).is(200, "")
	}
	c.get(zone).is(429, "ResourceRequestsThrottled").sends("Retry-After", "240")
	c.put(zone+"/A/www", address).is(201, "")
	c.get(azuresim.ZoneID(azuresim.SecondSubscriptionID, azuresim.ResourceGroup, "")).is(200, "")
	c.wait(4 * time.Minute)
	c.get(zone).is(200, "")
	c.get(zone).is(429, "ResourceRequestsThrottled")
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
