// Package pki makes the throwaway certificates of the sandbox's servers.
package pki

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/cert"
)

// Certificate is a certificate for loopback. CertFile holds its authority's too, so it is also the CA file.
type Certificate struct {
	CertFile string
	KeyFile  string
}

// New writes a certificate and its key into dir.
func New(dir string) (Certificate, error) {
	chain, key, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	if err != nil {
		return Certificate{}, err
	}
	c := Certificate{CertFile: filepath.Join(dir, "ca.pem"), KeyFile: filepath.Join(dir, "key.pem")}
	return c, errors.Join(os.WriteFile(c.CertFile, chain, 0o600), os.WriteFile(c.KeyFile, key, 0o600))
}

// ServerConfig serves the certificate.
func (c Certificate) ServerConfig() (*tls.Config, error) {
	pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	if err != nil {
		return nil, err
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// Trusting returns a transport that trusts the authority in caFile and no other.
func Trusting(caFile string) (*http.Transport, error) {
	roots, err := cert.NewPool(caFile)
	if err != nil {
		return nil, err
	}
	return &http.Transport{
		TLSClientConfig:   &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		ForceAttemptHTTP2: true,
		IdleConnTimeout:   10 * time.Second,
	}, nil
}
