// Package transport is the HTTP layer that the three connections share: trust, and the classes of
// the failures that are the same on every backend. It never retries.
package transport

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"
)

const (
	// dialTimeout lets a dead address be reported within a few tries.
	dialTimeout = 4 * time.Second
	// answerTimeout turns a request that hangs into one that can be tried again.
	answerTimeout = 3 * time.Minute
	// idleConnections covers Terraform's parallelism, so that TLS is not set up again and again.
	idleConnections = 32
)

// Dialer returns the dialer for SDKs that build their own transport.
func Dialer() *net.Dialer {
	return &net.Dialer{Timeout: dialTimeout, KeepAlive: 30 * time.Second}
}

// New returns a transport with the given TLS settings, which may be nil.
func New(tlsConfig *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy:                 proxyFor,
		DialContext:           Dialer().DialContext,
		TLSClientConfig:       tlsConfig,
		TLSHandshakeTimeout:   10 * time.Second,
		ResponseHeaderTimeout: answerTimeout,
		MaxIdleConnsPerHost:   idleConnections,
		IdleConnTimeout:       90 * time.Second,
		ForceAttemptHTTP2:     true,
	}
}

// proxyFor goes by the environment, but for link-local addresses: a proxy would reach its own
// machine's managed identity there, and not ours.
func proxyFor(request *http.Request) (*url.URL, error) {
	if address, err := netip.ParseAddr(request.URL.Hostname()); err == nil && address.IsLinkLocalUnicast() {
		return nil, nil
	}
	return http.ProxyFromEnvironment(request)
}

// Trust returns the system's roots together with the certificates in pem.
func Trust(pem []byte) (*x509.CertPool, error) {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if !pool.AppendCertsFromPEM(pem) {
		return nil, errors.New("it holds no PEM certificate")
	}
	return pool, nil
}
