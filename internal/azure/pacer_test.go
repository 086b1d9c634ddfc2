package azure

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

// paced is one run's pacer in front of a simulator, on synctest's clock.
type paced struct {
	pacer
	t         *testing.T
	sim       *azuresim.Server
	throttled atomic.Int64
}

func newPaced(t *testing.T, switches azuresim.Switches) *paced {
	switches.Latency = 100 * time.Millisecond
	return &paced{t: t, sim: azuresim.New(azuresim.Options{Switches: switches})}
}

func (p *paced) request(ctx context.Context, method, zone string, i int) *http.Request {
	id := p.sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, zone, nil)
	request := httptest.NewRequestWithContext(ctx, method, fmt.Sprintf("https://arm.test%s/A/host%d?api-version=2024-06-01", id, i),
		strings.NewReader(`{"properties":{"ttl":1}}`))
	request.Header.Set("Authorization", "Bearer "+p.sim.Token())
	if method == http.MethodPut {
		request.Header["If-None-Match"] = []string{"*"}
	}
	return request
}

// send makes a request for each of n record sets, ten at a time, and returns how long that took.
func (p *paced) send(method, zone string, from, n int) time.Duration {
	start := time.Now()
	var group errgroup.Group
	group.SetLimit(10)
	for i := range n {
		group.Go(func() error {
			for {
				request, recorder := p.request(p.t.Context(), method, zone, from+i), httptest.NewRecorder()
				if err := p.admit(p.t.Context(), request); err != nil {
					return err
				}
				p.sim.ServeHTTP(recorder, request)
				p.learn(request, recorder.Result())
				if recorder.Code != http.StatusTooManyRequests {
					return nil
				}
				p.throttled.Add(1)
			}
		})
	}
	if err := group.Wait(); err != nil {
		p.t.Error(err)
	}
	return time.Since(start)
}

func TestWritesGoAtTheLimitWhateverItsWindow(t *testing.T) {
	for _, fixed := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			p := newPaced(t, azuresim.Switches{ThrottleARM: true, ThrottleDNS: true, FixedWindows: fixed})
			// The fourth batch of 60 cannot start before the third minute is over.
			if took := p.send(http.MethodPut, "corp.internal", 0, 200); took > 198*time.Second || p.throttled.Load() > 10 {
				t.Errorf("fixed windows %t: 200 creates took %v and met %d 429s", fixed, took, p.throttled.Load())
			}
		})
	}
}

func TestARunThatStartsWithTheLimitSpentFindsThePace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		before := newPaced(t, azuresim.Switches{ThrottleDNS: true})
		before.send(http.MethodPut, "corp.internal", 0, 60)
		p := &paced{t: t, sim: before.sim}
		if took := p.send(http.MethodPut, "corp.internal", 60, 600); took > 11*66*time.Second || p.throttled.Load() > 30 {
			t.Errorf("600 creates took %v and met %d 429s", took, p.throttled.Load())
		}
	})
}

func TestA429HoldsBackOnlyItsZoneAndKindOfRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPaced(t, azuresim.Switches{ThrottleDNS: true})
		done := make(chan time.Duration)
		go func() { done <- p.send(http.MethodPut, "corp.internal", 0, 61) }()
		time.Sleep(2 * time.Second)
		for _, other := range [][2]string{{http.MethodPut, "other.internal"}, {http.MethodGet, "corp.internal"}, {http.MethodDelete, "corp.internal"}} {
			if took := p.send(other[0], other[1], 0, 10); took != 100*time.Millisecond {
				t.Errorf("%v took %v", other, took)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := p.admit(ctx, p.request(ctx, http.MethodPut, "corp.internal", 99))
		if class, wait := retry.Classify(err); class != retry.ClassTransient || wait < time.Second || !strings.Contains(err.Error(), "record set creates in zone corp.internal") {
			t.Errorf("got %v, want the limit named at once", err)
		}
		<-done
	})
}

func TestNothingWaitsBeforeA429(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPaced(t, azuresim.Switches{})
		nearlySpent := &http.Response{StatusCode: http.StatusOK, Header: http.Header{
			"X-Ms-Ratelimit-Remaining-Subscription-Resource-Requests": {"1"}, "X-Ms-Ratelimit-Remaining-Subscription-Reads": {"1"},
		}}
		p.learn(p.request(t.Context(), http.MethodGet, "corp.internal", 0), nearlySpent)
		if took := p.send(http.MethodGet, "corp.internal", 0, 1000); took != 10*time.Second {
			t.Errorf("1,000 reads took %v, want only their latency", took)
		}
	})
}

func TestARMsLimitIsKeptToAcrossZones(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPaced(t, azuresim.Switches{ThrottleARM: true, ThrottleDNS: true})
		var took time.Duration
		for i := range 20 {
			took += p.send(http.MethodPut, fmt.Sprintf("z%d.internal", i), 0, 50)
		}
		// 200 go at once, and the rest at 10 a second.
		if took > 88*time.Second || p.throttled.Load() > 10 {
			t.Errorf("1,000 creates took %v and met %d 429s", took, p.throttled.Load())
		}
	})
}
