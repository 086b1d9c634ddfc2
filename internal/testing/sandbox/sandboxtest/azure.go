package sandboxtest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

// AzureBackend is a simulator of the test's own.
type AzureBackend struct {
	sandbox.AzureAccess
	Sim *azuresim.Server
	// Clients bypass the proxy, but not the simulator's switches.
	Clients *armprivatedns.ClientFactory
}

// Azure is the Option for a fast simulator.
func Azure(t testing.TB, env *Env) {
	t.Helper()
	AzureWith(azuresim.Options{})(t, env)
}

// AzureWith is the Option for a simulator with other settings.
func AzureWith(options azuresim.Options) Option {
	return func(t testing.TB, env *Env) {
		t.Helper()
		backend := AzureBackend{Sim: azuresim.New(options)}
		backend.Clients = backend.ClientsFor(t, azuresim.SubscriptionID)
		env.openAzure(t, backend)
	}
}

func (e *Env) openAzure(t testing.TB, backend AzureBackend) {
	t.Helper()
	var err error
	backend.AzureAccess, err = e.front.Azure(backend.Sim)
	check(t, "Azure", err)
	e.Azure = &backend
}

// ClientsFor is Clients for any subscription.
func (a *AzureBackend) ClientsFor(t testing.TB, subscription string) *armprivatedns.ClientFactory {
	t.Helper()
	const endpoint = "https://azuresim.invalid"
	direct := inProcess{a.Sim}
	clients, err := armprivatedns.NewClientFactory(subscription, direct, &arm.ClientOptions{
		DisableRPRegistration: true,
		ClientOptions: policy.ClientOptions{
			Transport: direct,
			Retry:     policy.RetryOptions{MaxRetries: -1},
			Cloud: azcloud.Configuration{Services: map[azcloud.ServiceName]azcloud.ServiceConfiguration{
				azcloud.ResourceManager: {Endpoint: endpoint, Audience: endpoint},
			}},
		},
	})
	check(t, "Azure", err)
	return clients
}

// inProcess is the SDK's transport and credential for calls straight into a simulator.
type inProcess struct{ sim *azuresim.Server }

func (p inProcess) Do(req *http.Request) (*http.Response, error) {
	served := req.Clone(req.Context())
	if served.Body == nil {
		served.Body = http.NoBody
	}
	// The token is set here because the SDK would keep one across ExpireTokens.
	served.Header.Set("Authorization", "Bearer "+p.sim.Token())
	recorder := httptest.NewRecorder()
	p.sim.ServeHTTP(recorder, served)
	resp := recorder.Result()
	resp.Request = req
	return resp, nil
}

func (inProcess) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: "replaced", ExpiresOn: time.Now().Add(time.Hour)}, nil
}
