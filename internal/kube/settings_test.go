package kube_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/redact"
	"terraform-provider-reconcile/internal/testing/sandbox/pki"
)

// answerWith names the cluster after whatever uid finds in the request.
func answerWith(uid func(*http.Request) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"apiVersion":"v1","kind":"Namespace","metadata":{"uid":%q}}`, uid(r))
	}
}

func TestAClientCertificateIsPresentedAndItsKeyKeptSecret(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(answerWith(func(r *http.Request) string { return r.UserAgent() }))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MinVersion: tls.VersionTLS12}
	server.StartTLS()
	defer server.Close()
	pair, err := pki.New(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	certificate, _ := os.ReadFile(pair.CertFile)
	key, _ := os.ReadFile(pair.KeyFile)

	var secrets redact.Secrets
	settings := kube.Settings{Host: server.URL, Insecure: true, ClientCertificate: string(certificate), ClientKey: string(key)}
	if scope, err := kube.New(settings.Load, "agent/1", &secrets).Scope(t.Context()); err != nil || scope != "cluster agent/1" {
		t.Errorf("got %q, %v", scope, err)
	}
	if strings.Contains(secrets.Hide(string(key)), "PRIVATE") {
		t.Error("the key is not masked")
	}
}

func TestRequestsGoThroughTheProxy(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewServer(answerWith(func(r *http.Request) string { return r.URL.Host }))
	defer proxy.Close()
	target := httptest.NewServer(http.NotFoundHandler())
	defer target.Close()
	settings := kube.Settings{Host: target.URL, ProxyURL: proxy.URL}
	if scope, err := kube.New(settings.Load, "test", nil).Scope(t.Context()); err != nil || scope != "cluster "+target.Listener.Addr().String() {
		t.Errorf("got %q, %v", scope, err)
	}
}

func TestAPodWithoutSettingsTurnsToItsServiceAccount(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
	t.Setenv("KUBERNETES_SERVICE_PORT", "6443")
	// The token's path is fixed, so what follows depends on whether the test itself runs in a pod.
	config, err := kube.Settings{}.Load()
	if err == nil && config.Host != "https://127.0.0.1:6443" || err != nil && !strings.Contains(err.Error(), "the pod's service account") {
		t.Errorf("got %v, %v", config, err)
	}
}
