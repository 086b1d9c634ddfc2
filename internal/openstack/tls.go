package openstack

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	"terraform-provider-reconcile/internal/transport"
)

func (s Settings) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{
		MinVersion:         tls.VersionTLS12,
		InsecureSkipVerify: s.Insecure != nil && *s.Insecure, //nolint:gosec // Only when the user asks.
	}
	if s.CACert != "" {
		authorities, err := readPEM(s.CACert)
		if err == nil {
			config.RootCAs, err = transport.Trust(authorities)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot use cacert_file (OS_CACERT): %w", err)
		}
	}
	if s.ClientCert == "" {
		if s.ClientKey != "" {
			return nil, errors.New("key (OS_KEY) is set without cert (OS_CERT)")
		}
		return config, nil
	}
	certificate, certErr := readPEM(s.ClientCert)
	// One file may hold both.
	key, keyErr := readPEM(cmp.Or(s.ClientKey, s.ClientCert))
	pair, pairErr := tls.X509KeyPair(certificate, key)
	if err := cmp.Or(certErr, keyErr, pairErr); err != nil {
		return nil, fmt.Errorf("cannot use cert and key (OS_CERT, OS_KEY): %w", err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

func readPEM(pathOrText string) ([]byte, error) {
	if strings.Contains(pathOrText, "-----BEGIN") {
		return []byte(pathOrText), nil
	}
	return readFile(pathOrText)
}
