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

// A host that has never answered is given up after this many tries, spread over at least this long.
const (
	fewTries = 3
	patience = 3 * time.Second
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
	return &watcher{next: next, hosts: map[string]*contact{}}
}

type watcher struct {
	next  http.RoundTripper
	mu    sync.Mutex
	hosts map[string]*contact
}

type contact struct {
	answered bool
	tries    int
	firstTry time.Time
	givenUp  *Failure
}

func (w *watcher) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Host
	w.mu.Lock()
	c := w.hosts[host]
	if c == nil {
		c = &contact{firstTry: time.Now()}
		w.hosts[host] = c
	}
	givenUp := c.givenUp
	w.mu.Unlock()
	if givenUp != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, givenUp
	}

	response, err := w.next.RoundTrip(request)
	answered := err == nil
	if answered {
		err = buffer(response)
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if answered {
		c.answered, c.givenUp = true, nil
	}
	if err == nil {
		return response, nil
	}
	failure := &Failure{Host: host, Err: err}
	if request.Context().Err() != nil {
		return nil, failure
	}
	c.tries++
	if hopeless(err) || !c.answered && c.tries >= fewTries && time.Since(c.firstTry) >= patience {
		failure.Final, c.givenUp = true, failure
	}
	return nil, failure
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
