package azuresim

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// anyAudience marks a token that was not asked for through a host.
const anyAudience = "azuresim"

// grant is what an access token was issued for. Tokens are looked up, so their signature means nothing.
type grant struct {
	tenant, audience string
	expires          time.Time
}

// Token returns a bearer token for ARM without signing in. It lasts until ExpireTokens.
func (s *Server) Token() string { return s.entra.issue(TenantID, anyAudience, 365*24*time.Hour) }

// ExpireTokens makes ARM refuse every token issued so far.
func (s *Server) ExpireTokens() {
	s.entra.mu.Lock()
	defer s.entra.mu.Unlock()
	for token, g := range s.entra.tokens {
		g.expires = s.now()
		s.entra.tokens[token] = g
	}
}

// AuxiliaryTenants returns the tenants whose valid tokens a request carries beside its own.
func (s *Server) AuxiliaryTenants(header http.Header) (tenants []string) {
	s.entra.mu.Lock()
	defer s.entra.mu.Unlock()
	for bearer := range strings.SplitSeq(header.Get("X-Ms-Authorization-Auxiliary"), ",") {
		token, ok := strings.CutPrefix(strings.TrimSpace(bearer), "Bearer ")
		if g := s.entra.tokens[token]; ok && s.now().Before(g.expires) {
			tenants = append(tenants, g.tenant)
		}
	}
	return tenants
}

func (e *entra) issue(tenant, audience string, lifetime time.Duration) string {
	now := e.now()
	claims, _ := json.Marshal(map[string]any{ // strings and numbers always marshal
		"aud": audience, "tid": tenant, "appid": ClientID, "oid": objectID, "sub": objectID, "idtyp": "app",
		"iat": now.Unix(), "exp": now.Add(lifetime).Unix(),
	})
	encode := base64.RawURLEncoding.EncodeToString
	token := encode([]byte(`{"typ":"JWT","alg":"RS256"}`)) + "." + encode(claims) + "." + encode([]byte(rand.Text()))

	e.mu.Lock()
	defer e.mu.Unlock()
	e.tokens[token] = grant{tenant: tenant, audience: audience, expires: now.Add(lifetime)}
	return token
}

func (e *entra) authenticate(r *http.Request) *reply {
	refuse := func(code, message string) *reply {
		return armError(http.StatusUnauthorized, code, "%s", message).with("WWW-Authenticate",
			fmt.Sprintf(`Bearer authorization_uri="%s/%s", error="invalid_token", error_description=%q`, baseURL(r), TenantID, message))
	}
	token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	e.mu.Lock()
	g, issued := e.tokens[token]
	e.mu.Unlock()
	switch {
	case !bearer:
		return refuse("AuthenticationFailed", "Authentication failed. The 'Authorization' header is missing.")
	case !issued:
		return refuse("InvalidAuthenticationToken", "The access token is invalid.")
	case !e.now().Before(g.expires):
		return refuse("ExpiredAuthenticationToken", "The access token expiry UTC time '"+g.expires.UTC().Format(time.DateTime)+"' is earlier than current UTC time.")
	case g.tenant != TenantID:
		return refuse("InvalidAuthenticationTokenTenant", "The access token is from the wrong issuer.")
	case !g.covers(r.Host):
		return refuse("InvalidAuthenticationTokenAudience", "The access token has been obtained for wrong audience or resource '"+g.audience+"'.")
	}
	return nil
}

// covers ignores the port, since one simulator may be reached both directly and through a proxy.
func (g grant) covers(host string) bool {
	audience, err := url.Parse(strings.TrimRight(g.audience, "/"))
	return g.audience == anyAudience || err == nil && audience.Path == "" && audience.Hostname() == (&url.URL{Host: host}).Hostname()
}
