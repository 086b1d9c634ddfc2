package azuresim

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
)

// RegisterCertificate lets ClientID sign in with assertions that the certificate's RSA key has signed.
func (s *Server) RegisterCertificate(certificate *x509.Certificate) {
	s.entra.mu.Lock()
	defer s.entra.mu.Unlock()
	s.entra.certificates = append(s.entra.certificates, certificate)
}

// RegisterFederatedToken lets ClientID sign in with exactly this OIDC token.
func (s *Server) RegisterFederatedToken(token string) {
	s.entra.mu.Lock()
	defer s.entra.mu.Unlock()
	s.entra.federated[token] = true
}

// ExpireFederatedToken makes Entra refuse an OIDC token as out of date.
func (s *Server) ExpireFederatedToken(token string) {
	s.entra.mu.Lock()
	defer s.entra.mu.Unlock()
	s.entra.federated[token] = false
}

var signatureAlgorithms = map[string]x509.SignatureAlgorithm{"RS256": x509.SHA256WithRSA, "PS256": x509.SHA256WithRSAPSS}

func (e *entra) checkAssertion(assertion string) *reply {
	e.mu.Lock()
	defer e.mu.Unlock()
	if valid, known := e.federated[assertion]; valid {
		return nil
	} else if known {
		return assertionExpired()
	}
	var header struct {
		Algorithm string `json:"alg"`
	}
	var claims struct {
		Issuer  string  `json:"iss"`
		Expires float64 `json:"exp"`
	}
	parts := strings.Split(assertion, ".")
	if len(parts) != 3 || !decodePart(parts[0], &header) || !decodePart(parts[1], &claims) || !strings.EqualFold(claims.Issuer, ClientID) {
		return invalidClient(70021, "No matching federated identity record found for presented assertion.")
	}
	signature, err := base64.RawURLEncoding.DecodeString(parts[2])
	signed := func(c *x509.Certificate) bool {
		return c.CheckSignature(signatureAlgorithms[header.Algorithm], []byte(parts[0]+"."+parts[1]), signature) == nil
	}
	if err != nil || !slices.ContainsFunc(e.certificates, signed) {
		return invalidClient(700027, "The certificate with identifier used to sign the client assertion is not registered on application '%s'.", ClientID)
	}
	if int64(claims.Expires) < e.now().Unix() {
		return assertionExpired()
	}
	return nil
}

func assertionExpired() *reply {
	return invalidClient(700024, "Client assertion is not within its valid time range.")
}

func decodePart(part string, into any) bool {
	data, err := base64.RawURLEncoding.DecodeString(part)
	return err == nil && json.Unmarshal(data, into) == nil
}
