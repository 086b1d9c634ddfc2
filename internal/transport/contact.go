package transport

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"terraform-provider-reconcile/internal/retry"
)

// Failure is a request that got no whole answer.
type Failure struct {
	Host string
	Err  error
	// Final says that trying again is of no use.
	Final bool
}

func (f *Failure) Error() string {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](f.Err); untrusted {
		return fmt.Sprintf("%s is not trusted (%v); check its name and the CA setting", f.Host, f.Err)
	}
	if f.Final {
		return fmt.Sprintf("cannot reach %s (%v); check its address and the network", f.Host, f.Err)
	}
	return fmt.Sprintf("no answer from %s: %v", f.Host, f.Err)
}

func (f *Failure) Unwrap() error { return f.Err }

// Unanswered returns the classed [Failure] within an SDK's error, or nil if it holds none.
func Unanswered(err error) error {
	failure, ok := errors.AsType[*Failure](err)
	switch {
	case !ok:
		return nil
	case failure.Final:
		return failure
	default:
		return retry.Transient(failure)
	}
}

// Watch wraps a transport so that every request without a whole answer ends in a [Failure], a body
// that is cut off included. It remembers for the run which hosts have answered.
func Watch(next http.RoundTripper) http.RoundTripper {
	return &watcher{next: next, givenUp: map[string]*Failure{}}
}

type watcher struct {
	next  http.RoundTripper
	hosts Hosts

	mu      sync.Mutex
	givenUp map[string]*Failure
}

func (w *watcher) RoundTrip(request *http.Request) (*http.Response, error) {
	name := request.URL.Host
	w.mu.Lock()
	givenUp := w.givenUp[name]
	w.mu.Unlock()
	if givenUp != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, givenUp
	}

	host, began := w.hosts.Named(name), time.Now()
	response, err := w.next.RoundTrip(request)
	if err == nil {
		host.Answered()
		w.setGivenUp(name, nil)
		if err = buffer(response); err == nil {
			return response, nil
		}
	}
	failure := &Failure{Host: name, Err: err}
	if request.Context().Err() == nil && (hopeless(err) || host.Failed(began)) {
		failure.Final = true
		w.setGivenUp(name, failure)
	}
	return nil, failure
}

func (w *watcher) setGivenUp(name string, failure *Failure) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.givenUp[name] = failure
}

// Hosts keeps a [retry.Host] for each name. Its zero value is ready for use.
type Hosts struct{ byName sync.Map }

// Named returns the same host for the same name.
func (h *Hosts) Named(name string) *retry.Host {
	stored, _ := h.byName.LoadOrStore(name, &retry.Host{})
	host, _ := stored.(*retry.Host)
	return host
}

func hopeless(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	return untrusted || notTLS
}

// buffer reads the body now, so that no SDK can take half of one for a whole answer.
func buffer(response *http.Response) error {
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return err
}
