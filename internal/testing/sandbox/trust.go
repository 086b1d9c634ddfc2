package sandbox

import (
	"os"
	"path/filepath"
	"slices"
)

// WithSystemRoots writes, beside caFile, a bundle of it and the roots that are trusted now. SSL_CERT_FILE replaces
// the system's roots, and a command in the sandbox may still have to download something.
func WithSystemRoots(caFile string) (string, error) {
	bundle, err := os.ReadFile(caFile)
	if err != nil {
		return "", err
	}
	for _, file := range []string{
		os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem",
	} {
		if roots, err := os.ReadFile(file); err == nil {
			bundle = slices.Concat(bundle, roots)
			break
		}
	}
	file := filepath.Join(filepath.Dir(caFile), "ca-bundle.pem")
	return file, os.WriteFile(file, bundle, 0o600)
}
