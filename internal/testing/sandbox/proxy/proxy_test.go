package proxy_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

// echo is a backend behind a proxy, which answers with what it was sent.
type echo struct {
	*proxy.Proxy
	url    string
	served atomic.Int64
}

func newEcho(t *testing.T, lines io.Writer) *echo {
	t.Helper()
	e := &echo{Proxy: proxy.New(lines)}
	t.Cleanup(e.Close)
	var err error
	e.url, err = e.Listen(proxy.Route{
		Backend: proxy.Azure,
		IsAPI:   func(path string) bool { return path != "/token" },
		Upstream: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			e.served.Add(1)
			_, _ = io.Copy(w, r.Body)
		}),
	})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// post describes what the client got.
func (e *echo) post(ctx context.Context, path, body string) string {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url+path, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	resp, err := http.DefaultClient.Do(req)
	if errors.Is(err, context.Canceled) {
		return "gave up"
	} else if err != nil {
		return "no reply"
	}
	defer resp.Body.Close()
	got, err := io.ReadAll(resp.Body)
	if err != nil {
		return fmt.Sprintf("%d %s, cut off", resp.StatusCode, got)
	}
	return fmt.Sprintf("%d %s", resp.StatusCode, got)
}

func TestAFaultDecidesWhatTheBackendAndTheClientSee(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		hook   proxy.Hook
		served int64
		client string
		logged int
	}{
		"drop":          {proxy.Drop, 0, "no reply", 0},
		"lost reply":    {proxy.LoseReply, 1, "no reply", 0},
		"cut body":      {proxy.CutBody, 1, "200 ab, cut off", 200},
		"gateway":       {proxy.GatewayPage, 0, "502 <html>", 502},
		"expired token": {proxy.ExpiredToken, 0, `401 {"error":{"code":"ExpiredAuthenticationToken"`, 401},
		"status":        {proxy.Status(429), 0, `429 {"error":{"code":"TooManyRequests"`, 429},
		"new request":   {proxy.Before(func(r *proxy.Request) { r.Body = []byte("longer") }), 1, "200 longer", 200},
		"new reply":     {proxy.After(func(_ *proxy.Request, r *proxy.Response) { r.Body = []byte("x") }), 1, "200 x", 200},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEcho(t, nil)
			remove := e.Intercept(c.hook)
			if got := e.post(t.Context(), "/zone", "abcd"); !strings.HasPrefix(got, c.client) || e.served.Load() != c.served {
				t.Errorf("the client got %q and the backend %d requests, want %q and %d", got, e.served.Load(), c.client, c.served)
			}
			if log := e.Writes(); len(log) != 1 || log[0].Status != c.logged || string(log[0].Body) != "abcd" {
				t.Errorf("log = %v, want the request as sent, with status %d", log, c.logged)
			}
			if got := e.post(t.Context(), "/token", "abcd"); got != "200 abcd" {
				t.Errorf("sign-in got %q", got)
			}
			remove()
			if got := e.post(t.Context(), "/zone", "abcd"); got != "200 abcd" {
				t.Errorf("without the hook, the client got %q", got)
			}
		})
	}
}

// hits marks with an x each of n requests that hook fails.
func hits(t *testing.T, hook proxy.Hook, n int) string {
	t.Helper()
	e := newEcho(t, nil)
	e.Intercept(hook)
	marks := bytes.Repeat([]byte("."), n)
	for i := range n {
		if e.post(t.Context(), fmt.Sprintf("/zone%d", i+1), "") != "200 " {
			marks[i] = 'x'
		}
	}
	return string(marks)
}

func TestHooksPickTheirRequests(t *testing.T) {
	t.Parallel()
	for want, hook := range map[string]proxy.Hook{
		".x..": proxy.At(2, proxy.Drop),
		"xx..": proxy.First(2, proxy.Drop),
		"..x.": proxy.On(http.MethodPost, "zone3", proxy.Drop),
		"....": proxy.On(http.MethodGet, "zone", proxy.Drop),
	} {
		if got := hits(t, hook, 4); got != want {
			t.Errorf("failed %s, want %s", got, want)
		}
	}
}

func TestRandomFaultsFollowTheirSeedAndShare(t *testing.T) {
	t.Parallel()
	run := func(seed uint64) string { return hits(t, proxy.Randomly(seed, 0.2, proxy.TransientFaults()...), 200) }
	first := run(1)
	if first != run(1) || first == run(2) {
		t.Error("the faults do not follow the seed")
	}
	if n := strings.Count(first, "x"); n < 25 || n > 55 {
		t.Errorf("%d of 200 requests failed, want about 40", n)
	}
}

type lineChannel chan string

func (c lineChannel) Write(line []byte) (int, error) {
	c <- string(line)
	return len(line), nil
}

func TestTheLogFileLeavesOutSignInAndQueries(t *testing.T) {
	t.Parallel()
	lines := make(lineChannel, 2)
	e := newEcho(t, lines)
	e.post(t.Context(), "/token", "secret")
	e.post(t.Context(), "/zone?api-version=1", "")
	if got, want := <-lines, `{"backend":"azure","method":"POST","path":"/zone","status":200}`+"\n"; got != want {
		t.Errorf("first line = %s, want %s", got, want)
	}
}
