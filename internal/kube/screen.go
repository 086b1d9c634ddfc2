package kube

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"terraform-provider-reconcile/internal/redact"
	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/transport"
)

// errNotServed is the API server's answer for a path that no CRD stands behind.
var errNotServed = errors.New("the server does not serve this path")

// screen turns every answer but the API server's own success into a classed error. Left to itself,
// client-go reads any 404 as "not found", and follows redirects with the token.
type screen struct {
	next      http.RoundTripper
	renewable bool
	plugin    *plugin

	server, credentials retry.Host
}

func newScreen(next http.RoundTripper, config *rest.Config, secrets *redact.Secrets) *screen {
	return &screen{
		next: next, renewable: config.ExecProvider != nil || config.BearerTokenFile != "",
		plugin: &plugin{config: config.ExecProvider, secrets: secrets, turn: semaphore.NewWeighted(1)},
	}
}

func (s *screen) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := s.plugin.failedForGood(request.Context()); err != nil {
		return nil, err
	}
	began := time.Now()
	response, err := s.send(request)
	if err != nil {
		return nil, s.plugin.explain(request.Context(), began, err)
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		return nil, retry.Transient(err)
	}
	if err := s.classify(began, request.URL.Host, response, body); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// send returns when the request's context ends, which client-go does not do while an exec plugin runs.
func (s *screen) send(request *http.Request) (*http.Response, error) {
	type answer struct {
		response *http.Response
		err      error
	}
	answered := make(chan answer, 1)
	go func() {
		response, err := s.next.RoundTrip(request) //nolint:bodyclose // The body is in memory, and the caller closes it.
		answered <- answer{response, err}
	}()
	select {
	case a := <-answered:
		return a.response, a.err
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
}

func (s *screen) classify(began time.Time, host string, response *http.Response, body []byte) error {
	code := response.StatusCode
	if code == http.StatusUnauthorized {
		return s.rejected(began, host)
	}
	if code < http.StatusMultipleChoices && json.Valid(body) {
		s.accept()
		return nil
	}
	var status metav1.Status
	if json.Unmarshal(body, &status) == nil && status.Kind == "Status" {
		s.accept()
		if code == http.StatusNotFound && (status.Details == nil || status.Details.Name == "") {
			return errNotServed
		}
		return transport.ByStatus(&apierrors.StatusError{ErrStatus: status}, code, response.Header)
	}
	if code == http.StatusNotFound && string(bytes.TrimSpace(body)) == "404 page not found" {
		return errNotServed
	}

	err := fmt.Errorf("%s answered %s with something that is not from a Kubernetes API server; check host or the kubeconfig's server, "+
		"and any gateway between", host, response.Status)
	if code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || !s.server.Failed(began) {
		return retry.TransientAfter(err, transport.RetryAfter(response.Header))
	}
	return err
}

func (s *screen) accept() {
	s.server.Answered()
	s.credentials.Forget()
}

// rejected gives credentials that may have expired some time to be renewed. Others get a few quick tries, since
// the API server also answers 401 when it cannot reach its authenticator.
func (s *screen) rejected(began time.Time, host string) error {
	err := fmt.Errorf("%s rejected the credentials (401 Unauthorized): check token, client_certificate or exec, or the kubeconfig's user", host)
	if !s.credentials.Failed(began) && (s.renewable || s.server.Known() || !s.credentials.FailedOften()) {
		return retry.Transient(err)
	}
	return err
}

// tokenRecorder registers the tokens that plugins and files supply as the run goes on.
type tokenRecorder struct {
	next    http.RoundTripper
	secrets *redact.Secrets
}

func (t tokenRecorder) RoundTrip(request *http.Request) (*http.Response, error) {
	t.secrets.Add(strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "))
	return t.next.RoundTrip(request)
}
