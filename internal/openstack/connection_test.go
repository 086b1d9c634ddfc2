package openstack_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack"
	"terraform-provider-reconcile/internal/redact"
	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/testing/sandbox/pki"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

func member(env *sandboxtest.Env) openstack.Settings {
	access := env.OpenStack
	return openstack.Settings{
		AuthURL: access.AuthURL, User: openstack.Named{ID: access.UserID}, Password: access.Password,
		Project: openstack.Named{ID: access.ProjectID},
	}
}

type group struct {
	ID string `json:"id"`
}

func listGroups(ctx context.Context, c *openstack.Connection, query url.Values) ([]group, error) {
	return openstack.List(ctx, c, "security-groups", query, func(g group) string { return g.ID })
}

// use makes a request as the provider would, with retries, for as long as a user should have to wait.
func use(t *testing.T, c *openstack.Connection) error {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err := engine.New(engine.Owners{}, nil).Retry(ctx, "groups", func(ctx context.Context) error {
		_, err := listGroups(ctx, c, url.Values{"name": {"none"}})
		return err
	})
	if ctx.Err() != nil {
		t.Fatalf("it was retried until the timeout: %v", err)
	}
	return err
}

func connect(settings openstack.Settings) *openstack.Connection {
	return openstack.Connect(openstack.Options{Settings: settings, UserAgent: "reconcile-test/1"})
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}

func signIns(env *sandboxtest.Env) int {
	return len(slices.DeleteFunc(env.AllRequests(), func(e proxy.Entry) bool { return !strings.HasSuffix(e.Path, "/auth/tokens") }))
}

func page(status int, contentType, body string) proxy.Hook {
	return func(*proxy.Request, proxy.Next) *proxy.Response {
		return &proxy.Response{Status: status, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body)}
	}
}

func TestUnknownSettingsAreNotReplacedByTheEnvironment(t *testing.T) {
	t.Parallel()
	if _, err := openstack.Connect(openstack.Options{Unknown: true}).Scope(t.Context()); !errors.Is(err, engine.ErrSettingsUnknown) {
		t.Errorf("got %v, want ErrSettingsUnknown", err)
	}
}

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	settings := member(env)
	settings.Password = "not-the-password"
	c := connect(settings)
	wantError(t, use(t, c), "401", "OS_PASSWORD")
	wantError(t, use(t, c), "401", "OS_PASSWORD")
	if n := signIns(env); n != 1 {
		t.Errorf("it signed in %d times, which could lock the account", n)
	}
}

func TestAWrongAddressIsNamedWithoutWaitingForTheTimeout(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	// It accepts and hangs up, so that no other test can be given the port.
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			_ = connection.Close()
		}
	}()
	website := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(website.Close)

	for name, address := range map[string]string{"no answer": "http://" + listener.Addr().String(), "a web site": website.URL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			err := use(t, connect(openstack.Settings{AuthURL: address, User: openstack.Named{ID: "u"}, Password: "p"}))
			wantError(t, err, "auth_url", strings.TrimPrefix(address, "http://"))
		})
	}
}

func TestFaultsInSigningInAndExpiredTokensAreRiddenOut(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.FreshTokens, sandboxtest.OpenStack)
	secrets := &redact.Secrets{}
	c := openstack.Connect(openstack.Options{Settings: member(env), Secrets: secrets, UserAgent: "reconcile-test/1"})
	for _, fault := range []proxy.Hook{proxy.Status(http.StatusServiceUnavailable), page(http.StatusOK, "text/html", "<html>"), proxy.CutBody} {
		env.InterceptAll(proxy.First(1, fault))
	}
	env.Intercept(proxy.First(1, proxy.ExpiredToken))
	if err := use(t, c); err != nil {
		t.Fatal(err)
	}

	requests := env.Requests()
	first, last := requests[0].Header.Get("X-Auth-Token"), requests[len(requests)-1].Header.Get("X-Auth-Token")
	if first == last {
		t.Error("the token that was turned down was used again")
	}
	if hidden := secrets.Hide(first + " " + last + " " + env.OpenStack.Password); hidden != "*** *** ***" {
		t.Errorf("the tokens and the password are masked as %q", hidden)
	}
	if agent := requests[0].Header.Get("User-Agent"); !strings.HasPrefix(agent, "reconcile-test/1") {
		t.Errorf("the user agent is %q", agent)
	}
}

func TestNoReplyButNeutronsOwnIsBelieved(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	c := connect(member(env))
	if err := use(t, c); err != nil {
		t.Fatal(err)
	}
	for name, fault := range map[string]proxy.Hook{
		"HTML 200": page(http.StatusOK, "text/html", "<html>"), "HTML 404": page(http.StatusNotFound, "text/html", "<html>"),
		"HTML 403": page(http.StatusForbidden, "text/html", "<html>"), "HTML 502": proxy.GatewayPage,
		"another's JSON": page(http.StatusOK, "application/json", "{}"), "empty": page(http.StatusOK, "application/json", ""),
		"another's JSON 404": page(http.StatusNotFound, "application/json", `{"message":"no route"}`), "cut off": proxy.CutBody,
	} {
		remove := env.Intercept(fault)
		_, readErr := listGroups(t.Context(), c, nil)
		writeErr := c.Do(t.Context(), openstack.Request{Method: http.MethodDelete, Path: []string{"security-groups", "none"}})
		remove()
		for _, err := range []error{readErr, writeErr} {
			if class, _ := retry.Classify(err); class != retry.ClassTransient || openstack.HasStatus(err, http.StatusNotFound) {
				t.Errorf("%s: got %v, want a transient error", name, err)
			}
		}
	}
}

func TestLinksAndRedirectsToAnotherHostAreNotFollowed(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	var visits atomic.Int64
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer elsewhere.Close()
	c := connect(member(env))
	for i := range 2 {
		create := openstack.Request{
			Method: http.MethodPost, Path: []string{"security-groups"}, Member: "security_group", Body: map[string]string{"name": fmt.Sprint(i)},
		}
		if err := c.Do(t.Context(), create); err != nil {
			t.Fatal(err)
		}
	}

	remove := env.Intercept(proxy.After(func(_ *proxy.Request, reply *proxy.Response) {
		reply.Body = []byte(strings.ReplaceAll(string(reply.Body), strings.TrimSuffix(env.OpenStack.NetworkURL, "/"), elsewhere.URL))
	}))
	groups, err := listGroups(t.Context(), c, url.Values{"limit": {"1"}})
	if err != nil || len(groups) != 3 {
		t.Errorf("pages of one gave %v, %v; want the two groups and the default one", groups, err)
	}
	remove()

	env.InterceptAll(func(*proxy.Request, proxy.Next) *proxy.Response {
		return &proxy.Response{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {elsewhere.URL}}}
	})
	for _, c := range []*openstack.Connection{c, connect(member(env))} {
		_, err = listGroups(t.Context(), c, nil)
		wantError(t, err, "redirects to "+elsewhere.URL)
	}
	if visits.Load() > 0 {
		t.Error("the other host was visited")
	}
}

func TestTheRegionIsNeverGuessed(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	elsewhere := env.Fork(t)
	env.InterceptAll(proxy.On(http.MethodPost, "/auth/tokens", proxy.After(func(_ *proxy.Request, reply *proxy.Response) {
		second := fmt.Sprintf(`"catalog": [{"type": "network", "endpoints": [{"interface": "public", "region_id": "Two", "url": %q}]}, `,
			elsewhere.OpenStack.NetworkURL)
		reply.Body = []byte(strings.Replace(string(reply.Body), `"catalog": [`, second, 1))
	})))
	settings := member(env)
	wantError(t, use(t, connect(settings)), "OS_REGION_NAME", "public in Two", "public in "+env.OpenStack.Region)

	for region, reached := range map[string]*sandboxtest.Env{"Two": elsewhere, env.OpenStack.Region: env} {
		settings.Region = region
		if err := use(t, connect(settings)); err != nil || len(reached.Requests()) != 1 {
			t.Errorf("%s: got %v after %v", region, err, reached.Requests())
		}
	}
}

func TestASegmentCannotAddressSomethingElse(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	c := connect(member(env))
	for _, id := range []string{"", "..", "../ports", "a?b#c"} {
		if err := c.Do(t.Context(), openstack.Request{Method: http.MethodGet, Path: []string{"security-groups", id}}); err == nil {
			t.Errorf("%q was found", id)
		}
	}
	if requests := env.Requests(); len(requests) != 1 || requests[0].Path != "/v2.0/security-groups/a?b#c" {
		t.Errorf("the requests were %v", requests)
	}
}

func TestTLSIsVerifiedUnlessTurnedOff(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	// The sandbox's own certificate is trusted by every test, so Keystone gets a front with another.
	cert, certErr := pki.New(t.TempDir())
	config, configErr := cert.ServerConfig()
	authority, readErr := os.ReadFile(cert.CertFile)
	keystone, urlErr := url.Parse(env.OpenStack.AuthURL)
	if err := errors.Join(certErr, configErr, readErr, urlErr); err != nil {
		t.Fatal(err)
	}
	var clientCerts atomic.Int64
	config.ClientAuth, config.VerifyConnection = tls.RequestClientCert, func(state tls.ConnectionState) error {
		clientCerts.Add(int64(min(len(state.PeerCertificates), 1)))
		return nil
	}
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: keystone.Scheme, Host: keystone.Host}))
	front.TLS = config
	front.StartTLS()
	defer front.Close()
	untrusting := member(env)
	untrusting.AuthURL = front.URL

	wantError(t, use(t, connect(untrusting)), "is not trusted")
	for name, edit := range map[string]func(*openstack.Settings){
		"a CA file": func(s *openstack.Settings) {
			s.CACert, s.ClientCert, s.ClientKey = cert.CertFile, cert.CertFile, cert.KeyFile
		},
		"PEM":      func(s *openstack.Settings) { s.CACert = string(authority) },
		"insecure": func(s *openstack.Settings) { s.Insecure = new(true) },
	} {
		settings := untrusting
		edit(&settings)
		if err := use(t, connect(settings)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if clientCerts.Load() != 1 {
		t.Errorf("%d client certificates were shown, want 1", clientCerts.Load())
	}
}
