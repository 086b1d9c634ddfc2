package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/sync/semaphore"

	"terraform-provider-reconcile/internal/redact"
	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/transport"
)

// renewAhead is how long before its expiry a token is replaced.
const renewAhead = 2 * time.Minute

// signer keeps a token for ARM. The SDK's own policy is not used because, after a 401, it gets the
// same token back from the credential's cache.
type signer struct {
	method  method
	cloud   cloud.Configuration
	wire    *wire
	secrets *redact.Secrets
	// turn lets one caller sign in while the others wait, for as long as their contexts allow.
	turn *semaphore.Weighted
	// refusals counts the 401s since ARM last accepted a token.
	refusals retry.Host

	mu      sync.Mutex
	current azcore.AccessToken
	// final is kept so that a wrong secret is tried once, and not once for each resource.
	final error
}

func newSigner(settings Settings, found cloud.Configuration, w *wire) (*signer, error) {
	m, err := chooseMethod(settings, w)
	return &signer{method: m, cloud: found, wire: w, secrets: settings.Secrets, turn: semaphore.NewWeighted(1)}, err
}

func (s *signer) token(ctx context.Context) (string, error) {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer s.turn.Release(1)
	s.mu.Lock()
	current, final := s.current, s.final
	s.mu.Unlock()
	if final != nil || time.Until(current.ExpiresOn) > renewAhead {
		return current.Token, final
	}

	fresh, err := s.signIn(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		s.secrets.Add(fresh.Token)
		s.current = fresh
		return fresh.Token, nil
	}
	err = unreached(err, "could not sign in to Azure with %s", s.method.name)
	if class, _ := retry.Classify(err); class == retry.ClassTerminal && ctx.Err() == nil {
		err = fmt.Errorf("%w; %s", err, s.method.advice)
		s.final = err
	}
	return "", err
}

func (s *signer) signIn(ctx context.Context) (azcore.AccessToken, error) {
	observer := &signInWire{wire: s.wire}
	credential, err := s.method.credential(ctx, azcore.ClientOptions{Cloud: s.cloud, Retry: noRetries, Transport: observer})
	if err != nil {
		return azcore.AccessToken{}, err
	}
	options := policy.TokenRequestOptions{Scopes: []string{s.cloud.Services[cloud.ResourceManager].Audience + "/.default"}}
	if s.method.cachesGlobally {
		// Any claims make the library pass over its cache.
		options.Claims = "{}"
	}
	token, err := credential.GetToken(ctx, options)
	switch {
	case err == nil:
		return token, nil
	case observer.failure != nil:
		return token, observer.failure
	}
	if class, _ := retry.Classify(err); class == retry.ClassTransient {
		return token, err
	}
	cause, _, _ := strings.Cut(err.Error(), " To troubleshoot")
	return token, errors.New(strings.TrimSuffix(cause, "."))
}

// drop makes the next request sign in again, unless that has been done since the token was used.
func (s *signer) drop(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current.Token == token {
		s.current.ExpiresOn = time.Time{}
	}
}

// refused classes ARM's 401 to a request that began at the given time.
func (s *signer) refused(began time.Time, problem *Error) error {
	if s.refusals.Failed(began) || strings.HasSuffix(problem.Code, "Tenant") || strings.HasSuffix(problem.Code, "Audience") {
		return fmt.Errorf("%w; check tenant_id, subscription_id and environment", problem)
	}
	return retry.Transient(problem)
}

func (s *signer) accepted() { s.refusals.Forget() }

// signInWire notes why the last request of a sign-in failed, which azidentity reduces to text.
type signInWire struct {
	wire    *wire
	failure error
}

func (w *signInWire) Do(request *http.Request) (*http.Response, error) {
	got, err := w.wire.exchange(request.Clone(request.Context()))
	if w.failure = err; err != nil {
		return nil, err
	}
	if !got.ok() {
		w.failure = transport.ByStatus(got.problem(), got.StatusCode, got.Header)
	}
	return got.Response, nil
}
