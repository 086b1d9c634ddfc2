package azure_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"
	"golang.org/x/sync/errgroup"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/redact"
	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

const zoneName = "corp.internal"

// newAzure returns a simulator that holds one zone, and settings that reach it with a client secret.
func newAzure(t *testing.T) (*sandboxtest.Env, azure.Settings) {
	t.Helper()
	env := sandboxtest.New(t, sandboxtest.Azure)
	a := env.Azure
	a.Sim.PlantZone(a.SubscriptionID, a.ResourceGroup, zoneName, nil)
	return env, azure.Settings{
		MetadataHost: a.MetadataHost, CAFile: a.CAFile, TenantID: a.TenantID, ClientID: a.ClientID, ClientSecret: a.ClientSecret,
		UserAgent: "under-test/1", Secrets: &redact.Secrets{},
	}
}

// use calls the SDK through the engine's retries, for as long as a message may take to come.
func use(connection *azure.Connection, call func(context.Context, *armprivatedns.ClientFactory) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*retry.Patience)
	defer cancel()
	return engine.New(engine.Owners{}, nil).Retry(ctx, zoneName, func(ctx context.Context) error {
		options, err := connection.ClientOptions(ctx)
		if err != nil {
			return err
		}
		clients, err := armprivatedns.NewClientFactory(azuresim.SubscriptionID, nil, options)
		if err != nil {
			return err
		}
		return call(ctx, clients)
	})
}

func readZone(connection *azure.Connection) error {
	return use(connection, func(ctx context.Context, clients *armprivatedns.ClientFactory) error {
		_, err := clients.NewPrivateZonesClient().Get(ctx, azuresim.ResourceGroup, zoneName, nil)
		return err
	})
}

func failsWith(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "deadline exceeded") {
			t.Errorf("got error %v, want a prompt one with %q", err, part)
		}
	}
}

func count(entries []proxy.Entry, part string) int {
	return len(slices.DeleteFunc(entries, func(e proxy.Entry) bool { return !strings.Contains(e.Path, part) }))
}

func TestABadSettingFailsPromptlyAndIsNamed(t *testing.T) {
	t.Parallel()
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	t.Cleanup(untrusted.Close)
	for name, c := range map[string]struct {
		edit func(*azure.Settings)
		want []string
	}{
		"no credential":  {func(s *azure.Settings) { s.ClientSecret = "" }, []string{"no Azure credential", "ARM_CLIENT_SECRET"}},
		"no tenant":      {func(s *azure.Settings) { s.TenantID = "" }, []string{"needs tenant_id"}},
		"no client":      {func(s *azure.Settings) { s.ClientID = "" }, []string{"needs client_id"}},
		"no OIDC token":  {func(s *azure.Settings) { s.ClientSecret, s.UseOIDC = "", true }, []string{"oidc_token_file_path"}},
		"wrong secret":   {func(s *azure.Settings) { s.ClientSecret = "not-the-secret" }, []string{"Invalid client secret", "check client_secret"}},
		"wrong tenant":   {func(s *azure.Settings) { s.TenantID = azuresim.ClientID }, []string{"AADSTS90002", "tenant_id"}},
		"no certificate": {func(s *azure.Settings) { s.ClientCertificatePath = "missing.pem" }, []string{"client_certificate_path", "missing.pem"}},
		"no CA file":     {func(s *azure.Settings) { s.CAFile = "missing.pem" }, []string{"ca_file missing.pem"}},
		"unknown cloud":  {func(s *azure.Settings) { s.MetadataHost, s.Environment = "", "moon" }, []string{"ARM_ENVIRONMENT", "usgovernment"}},
		"untrusted":      {func(s *azure.Settings) { s.MetadataHost = untrusted.URL }, []string{"metadata_host", "not trusted"}},
		"unreachable":    {func(s *azure.Settings) { s.MetadataHost = "127.0.0.1:1" }, []string{"metadata_host", "cannot reach"}},
		"not known yet":  {func(s *azure.Settings) { s.Unknown = true }, []string{engine.ErrSettingsUnknown.Error()}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env, settings := newAzure(t)
			c.edit(&settings)
			connection := azure.NewConnection(settings)
			failsWith(t, readZone(connection), c.want...)
			failsWith(t, readZone(connection), c.want...)
			if all := env.AllRequests(); len(env.Requests()) > 0 || count(all, "/token") > 1 {
				t.Errorf("got %v, want at most one try at signing in and nothing sent to ARM", all)
			}
		})
	}
}

func TestAHostThatIsNotAzureIsGivenUp(t *testing.T) {
	t.Parallel()
	env, settings := newAzure(t)
	env.InterceptAll(proxy.GatewayPage)
	failsWith(t, readZone(azure.NewConnection(settings)), "metadata_host", "other than Azure's JSON")
}

func TestSovereignCloudsAreKnownByName(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"": "management.azure.com", "USGovernment": "management.usgovcloudapi.net", "china": "management.chinacloudapi.cn"} {
		// Nothing is sent until a client is used.
		options, err := azure.NewConnection(azure.Settings{Environment: name, TenantID: "t", ClientID: "c", ClientSecret: "s"}).ClientOptions(t.Context())
		if err != nil || !strings.Contains(options.Cloud.Services[cloud.ResourceManager].Endpoint, want) {
			t.Errorf("%q: got %+v and %v, want %s", name, options, err, want)
		}
	}
}

func TestAFaultAtAnyStepOfConnectingIsRiddenOut(t *testing.T) {
	t.Parallel()
	env, settings := newAzure(t)
	for _, step := range []string{"/metadata/", "openid-configuration", "/token", zoneName} {
		for _, fault := range []proxy.Hook{proxy.CutBody, proxy.GatewayPage, proxy.Status(http.StatusServiceUnavailable)} {
			env.ResetRequests()
			remove := env.InterceptAll(proxy.On("", step, proxy.First(1, fault)))
			if err := readZone(azure.NewConnection(settings)); err != nil || count(env.AllRequests(), step) != 2 {
				t.Errorf("%s: got %v after %v, want one repeat", step, err, env.AllRequests())
			}
			remove()
		}
	}
}

func TestA404WhileSigningInIsNotAMissingObject(t *testing.T) {
	t.Parallel()
	env, settings := newAzure(t)
	for _, step := range []string{"/metadata/", "/token"} {
		remove := env.InterceptAll(proxy.On("", step, func(*proxy.Request, proxy.Next) *proxy.Response {
			return proxy.Failure(proxy.Azure, http.StatusNotFound, "NotFound", "no such route")
		}))
		if err := readZone(azure.NewConnection(settings)); err == nil || azure.NotFound(err) {
			t.Errorf("%s: got %v, want an error that is not absence", step, err)
		}
		remove()
	}
}

func TestATokenIsSharedRenewedAndKeptSecret(t *testing.T) {
	t.Parallel()
	env, settings := newAzure(t)
	connection := azure.NewConnection(settings)
	for round := 1; round <= 2; round++ {
		var group errgroup.Group
		for range 5 {
			group.Go(func() error { return readZone(connection) })
		}
		if err := group.Wait(); err != nil || count(env.AllRequests(), "/token") != round {
			t.Fatalf("got %v after %v, want %d tokens", err, env.AllRequests(), round)
		}
		env.Azure.Sim.ExpireTokens()
	}
	sent := env.Requests()[0].Header
	if shown := settings.Secrets.Hide(sent.Get("Authorization") + " " + settings.ClientSecret); shown != "Bearer *** ***" {
		t.Errorf("got %q, want the token and the secret masked", shown)
	}
	if agent := sent.Get("User-Agent"); !strings.HasPrefix(agent, settings.UserAgent) {
		t.Errorf("got the user agent %q", agent)
	}

	env.Intercept(proxy.ExpiredToken)
	failsWith(t, readZone(connection), "401")
}

func TestALinkToAnotherHostGetsNoRequest(t *testing.T) {
	t.Parallel()
	env, settings := newAzure(t)
	other := env.Fork(t)
	elsewhere := other.Azure.URL + azuresim.ZoneID(azuresim.SubscriptionID, azuresim.ResourceGroup, zoneName)
	connection := azure.NewConnection(settings)

	failsWith(t, use(connection, func(ctx context.Context, clients *armprivatedns.ClientFactory) error {
		_, err := azure.Page(ctx, clients.NewPrivateZonesClient().NewListPager(nil), elsewhere)
		return err
	}), "gets no token")

	env.Intercept(proxy.On(http.MethodDelete, "", proxy.After(func(_ *proxy.Request, reply *proxy.Response) {
		reply.Header.Set("Azure-AsyncOperation", elsewhere)
	})))
	failsWith(t, use(connection, func(ctx context.Context, clients *armprivatedns.ClientFactory) error {
		operation, err := azure.Begin(ctx, func(ctx context.Context) (*runtime.Poller[armprivatedns.PrivateZonesClientDeleteResponse], error) {
			return clients.NewPrivateZonesClient().BeginDelete(ctx, azuresim.ResourceGroup, zoneName, nil)
		})
		if err == nil {
			_, err = operation.Poll(ctx)
		}
		return err
	}), "gets no token")

	env.Intercept(proxy.After(func(_ *proxy.Request, reply *proxy.Response) {
		reply.Status = http.StatusTemporaryRedirect
		reply.Header.Set("Location", elsewhere)
	}))
	failsWith(t, readZone(connection), "307")

	if got := other.AllRequests(); len(got) > 0 {
		t.Errorf("the other host got %v", got)
	}
}
