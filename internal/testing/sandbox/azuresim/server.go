// Package azuresim simulates Azure Private DNS, with as much of Azure Resource Manager (ARM) and
// Microsoft Entra as a client needs to reach it.
//
// It follows recordings of real Azure, and Azure's documentation and public reports where nothing was
// recorded. It runs nothing in the background: what is due is finished at the start of each call.
package azuresim

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

// What exists in every new simulator.
const (
	SubscriptionID       = "11111111-1111-4111-8111-111111111111"
	SecondSubscriptionID = "22222222-2222-4222-8222-222222222222"
	TenantID             = "33333333-3333-4333-8333-333333333333"
	ClientID             = "44444444-4444-4444-8444-444444444444"
	// ResourceGroup exists in both subscriptions.
	ResourceGroup = "sandbox"
)

// maxRequestBytes is ARM's limit on a request body.
const maxRequestBytes = 4 << 20

// Options configures a Server. The zero value gives a fast simulator with no faults.
type Options struct {
	// ClientSecret is the secret of ClientID. It is random if empty.
	ClientSecret string
	// Switches is the behaviour to start with.
	Switches Switches
	// Now replaces the clock, so that a test need not wait.
	Now func() time.Time
}

// Server serves ARM, /metadata/endpoints and sign-in on one host. The URLs that it hands out are https
// URLs on the request's Host. It is safe for concurrent use.
type Server struct {
	now   func() time.Time
	mux   *http.ServeMux
	entra *entra

	mu            sync.Mutex
	groups        map[string]*group       // by lower-case ID
	subscriptions map[string]bool         // by lower-case ID
	switches      map[string]*switchboard // by lower-case scope
	denials       map[*denial]bool
	failures      []failure
	operations    map[string]*operation
	running       []*operation
}

// New returns a simulator that holds two subscriptions, each with an empty ResourceGroup.
func New(opts Options) *Server {
	s := &Server{
		now:           opts.Now,
		mux:           http.NewServeMux(),
		groups:        map[string]*group{},
		switches:      map[string]*switchboard{},
		denials:       map[*denial]bool{},
		subscriptions: map[string]bool{},
		operations:    map[string]*operation{},
	}
	if s.now == nil {
		s.now = time.Now
	}
	s.entra = newEntra(cmp.Or(opts.ClientSecret, rand.Text()), s.now)
	s.Set(opts.Switches)
	s.AddResourceGroup(SubscriptionID, ResourceGroup)
	s.AddResourceGroup(SecondSubscriptionID, ResourceGroup)

	s.mux.Handle("GET /metadata/endpoints", endpoint(cloudMetadata))
	s.mux.Handle("GET "+ManagedIdentityPath, endpoint(s.entra.managedIdentityToken))
	s.mux.Handle("GET /{tenant}/v2.0/.well-known/openid-configuration", endpoint(openIDConfiguration))
	s.mux.Handle("POST /{tenant}/oauth2/v2.0/token", endpoint(s.entra.clientToken))
	return s
}

// IsARM tells ARM's paths from those of sign-in and the discovery of endpoints.
func IsARM(path string) bool {
	return within(strings.ToLower(path), "/subscriptions")
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
	if IsARM(r.URL.Path) {
		endpoint(s.serveARM).ServeHTTP(w, r)
		return
	}
	s.mux.ServeHTTP(w, r)
}

func (s *Server) serveARM(r *http.Request) *reply {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return armError(http.StatusBadRequest, "InvalidRequestContent", "The request content could not be read: %v.", err)
	}
	if refusal := s.entra.authenticate(r); refusal != nil {
		return refusal
	}
	req := &request{Request: r, body: body, target: parseTarget(r.URL.Path)}

	s.lock()
	req.now = s.now()
	req.switchboard = s.switchesFor(r.URL.Path)
	answer := s.route(req)
	req.reportQuota(answer)
	s.mu.Unlock()

	if req.Latency > 0 {
		delay := time.NewTimer(req.Latency)
		defer delay.Stop()
		select {
		case <-delay.C:
		case <-r.Context().Done():
		}
	}
	return answer
}

// lock takes the mutex and brings the state up to the clock.
func (s *Server) lock() {
	s.mu.Lock()
	s.finishDue(s.now())
}

func baseURL(r *http.Request) string { return "https://" + r.Host }

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // never fails
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
