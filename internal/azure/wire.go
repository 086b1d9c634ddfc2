package azure

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/transport"
)

// wire makes single requests, to ARM and to everything that comes before it, and tells Azure's answers
// from whatever a gateway sent instead.
type wire struct {
	next      http.RoundTripper
	userAgent string
	hosts     transport.Hosts
}

// newWire follows no redirect, so that no credential goes to a host that the settings did not name.
func newWire(next http.RoundTripper, userAgent string) *wire {
	return &wire{next: transport.Watch(next), userAgent: userAgent}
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
	began := time.Now()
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

	host, genuine := w.hosts.Named(request.URL.Host), got.genuine(request.Method)
	if genuine || got.StatusCode == http.StatusTooManyRequests {
		host.Answered()
	}
	if genuine {
		return got, nil
	}
	err = fmt.Errorf("%s answered %s with something other than Azure's JSON", request.URL.Host, got.Status)
	if host.Failed(began) {
		return got, fmt.Errorf("%w, every time; check the address, and any proxy or gateway on the way", err)
	}
	return got, retry.TransientAfter(err, transport.RetryAfter(got.Header))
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
