package azuresim

import (
	"crypto/rand"
	"crypto/x509"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// ManagedIdentityPath serves tokens as App Service does. IDENTITY_ENDPOINT is this path on the
// simulator's host, and IDENTITY_HEADER is the Server's IdentityHeader.
const ManagedIdentityPath = "/msi/token"

const (
	objectID      = "55555555-5555-4555-8555-555555555555"
	tokenLifetime = time.Hour
)

// AuxiliaryTenantID is a second tenant, which has consented to ClientID and has no subscription here.
const AuxiliaryTenantID = "66666666-6666-4666-8666-666666666666"

// entra is a tenant with one application, ClientID.
type entra struct {
	now                    func() time.Time
	secret, identityHeader string

	mu           sync.Mutex
	certificates []*x509.Certificate
	// federated says of each known token whether it is still valid.
	federated map[string]bool
	tokens    map[string]grant
}

func newEntra(secret string, now func() time.Time) *entra {
	return &entra{now: now, secret: secret, identityHeader: rand.Text(), federated: map[string]bool{}, tokens: map[string]grant{}}
}

// ClientSecret returns the secret of ClientID.
func (s *Server) ClientSecret() string { return s.entra.secret }

// IdentityHeader returns the secret that a request to ManagedIdentityPath must carry.
func (s *Server) IdentityHeader() string { return s.entra.identityHeader }

func (e *entra) clientToken(r *http.Request) *reply {
	if refusal := checkTenant(r); refusal != nil {
		return refusal
	}
	if grantType := r.PostFormValue("grant_type"); grantType != "client_credentials" {
		return entraError(http.StatusBadRequest, "unsupported_grant_type", 70003, "The app requested an unsupported grant type '%s'.", grantType)
	}
	if refusal := e.checkClient(r); refusal != nil {
		return refusal
	}
	for scope := range strings.FieldsSeq(r.PostFormValue("scope")) {
		if resource, ok := strings.CutSuffix(scope, "/.default"); ok {
			seconds := int(tokenLifetime.Seconds())
			return respond(http.StatusOK, map[string]any{
				"token_type": "Bearer", "expires_in": seconds, "ext_expires_in": seconds, "access_token": e.issue(strings.ToLower(r.PathValue("tenant")), resource, tokenLifetime),
			})
		}
	}
	return entraError(http.StatusBadRequest, "invalid_scope", 1002012,
		"The provided value for scope %s is not valid. Client credential flows must have a scope value with /.default suffixed to the resource identifier.", r.PostFormValue("scope"))
}

func (e *entra) checkClient(r *http.Request) *reply {
	client, secret, assertion := r.PostFormValue("client_id"), r.PostFormValue("client_secret"), r.PostFormValue("client_assertion")
	switch {
	case !strings.EqualFold(client, ClientID):
		return entraError(http.StatusBadRequest, "unauthorized_client", 700016, "Application with identifier '%s' was not found in the directory 'Sandbox'.", client)
	case assertion != "":
		return e.checkAssertion(assertion)
	case secret == "":
		return invalidClient(7000216, "'client_assertion', 'client_secret' or 'request' is required for the 'client_credentials' grant type.")
	case secret != e.secret:
		return invalidClient(7000215, "Invalid client secret provided. Ensure the secret being sent in the request is the client secret value, "+
			"not the client secret ID, for a secret added to app '%s'.", client)
	}
	return nil
}

func (e *entra) managedIdentityToken(r *http.Request) *reply {
	refuse := func(status int, message string) *reply {
		return respond(status, map[string]any{"statusCode": status, "message": message, "correlationId": newUUID()})
	}
	query := r.URL.Query()
	switch client := query.Get("client_id"); {
	case r.Header.Get("X-Identity-Header") != e.identityHeader:
		return refuse(http.StatusUnauthorized, "The X-IDENTITY-HEADER header is missing or invalid.")
	case query.Get("resource") == "":
		return refuse(http.StatusBadRequest, "The resource parameter is required.")
	case client != "" && !strings.EqualFold(client, ClientID):
		return refuse(http.StatusBadRequest, "Unable to load the proper Managed Identity.")
	}
	return respond(http.StatusOK, map[string]string{
		"token_type": "Bearer", "client_id": ClientID, "resource": query.Get("resource"),
		"access_token": e.issue(TenantID, query.Get("resource"), tokenLifetime),
		"expires_on":   strconv.FormatInt(e.now().Add(tokenLifetime).Unix(), 10),
	})
}

func entraError(status int, kind string, code int, format string, args ...any) *reply {
	trace, correlation := newUUID(), newUUID()
	return respond(status, map[string]any{
		"error":             kind,
		"error_description": fmt.Sprintf("AADSTS%d: %s Trace ID: %s Correlation ID: %s", code, fmt.Sprintf(format, args...), trace, correlation),
		"error_codes":       []int{code},
		"trace_id":          trace,
		"correlation_id":    correlation,
	})
}

func invalidClient(code int, format string, args ...any) *reply {
	return entraError(http.StatusUnauthorized, "invalid_client", code, format, args...)
}
