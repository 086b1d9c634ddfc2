package azure

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/transport"
)

// A host that has only ever sent pages that are not Azure's is given up after this many, over this long.
const (
	strangePages    = 6
	strangePatience = 3 * time.Second
)

// wire makes single requests, to ARM and to everything that comes before it, and tells Azure's answers
// from whatever a gateway sent instead.
type wire struct {
	next      http.RoundTripper
	userAgent string

	mu    sync.Mutex
	hosts map[string]*repute
}

type repute struct {
	genuine bool
	pages   int
	since   time.Time
}

// newWire follows no redirect, so that no credential goes to a host that the settings did not name.
func newWire(next http.RoundTripper, userAgent string) *wire {
	return &wire{next: transport.Watch(next), userAgent: userAgent, hosts: map[string]*repute{}}
}

// answer is a whole response.
type answer struct {
	*http.Response
	body []byte
}

func (a *answer) ok() bool {
	return a.StatusCode >= http.StatusOK && a.StatusCode < http.StatusMultipleChoices
}

// genuine reports whether Azure could have sent the answer.
func (a *answer) genuine(method string) bool {
	if body := bytes.TrimSpace(a.body); len(body) > 0 {
		return (body[0] == '{' || body[0] == '[') && json.Valid(body)
	}
	return a.StatusCode == http.StatusAccepted || a.StatusCode == http.StatusUnauthorized || a.ok() && method == http.MethodDelete
}

// exchange returns a classed error unless the answer is Azure's, whatever its status. It returns the
// answer too if there was one.
func (w *wire) exchange(request *http.Request) (*answer, error) {
	request.Header.Set("User-Agent", strings.TrimSpace(w.userAgent+" "+request.UserAgent()))
	response, err := w.next.RoundTrip(request)
	if err != nil {
		return nil, transport.Unanswered(err)
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		return nil, retry.Transient(err)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	got := &answer{Response: response, body: body}

	host, genuine := request.URL.Host, got.genuine(request.Method)
	hopeless := w.note(host, genuine || got.StatusCode == http.StatusTooManyRequests)
	if genuine {
		return got, nil
	}
	err = fmt.Errorf("%s answered %s with something other than Azure's JSON", host, got.Status)
	if hopeless {
		return got, fmt.Errorf("%w, every time; check the address, and any proxy or gateway on the way", err)
	}
	return got, retry.TransientAfter(err, transport.RetryAfter(got.Header))
}

func (w *wire) note(host string, genuine bool) (hopeless bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := w.hosts[host]
	if r == nil {
		r = &repute{since: time.Now()}
		w.hosts[host] = r
	}
	r.genuine = r.genuine || genuine
	r.pages++
	return !r.genuine && r.pages >= strangePages && time.Since(r.since) >= strangePatience
}

// fetch makes a request outside the SDK, and returns the body of a success.
func (w *wire) fetch(request *http.Request) ([]byte, error) {
	got, err := w.exchange(request)
	switch {
	case err != nil:
		return nil, err
	case !got.ok():
		return nil, transport.ByStatus(got.problem(), got.StatusCode, got.Header)
	}
	return got.body, nil
}
