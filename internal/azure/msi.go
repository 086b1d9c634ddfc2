package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

func (s Settings) managedIdentity(w *wire) method {
	m := method{name: "a managed identity", advice: "check use_msi and client_id", oneTenant: true}
	if s.MSIEndpoint != "" && !announced(s.MSIEndpoint) {
		m.advice = "check msi_endpoint (ARM_MSI_ENDPOINT) and client_id"
		m.credential = func(context.Context, azcore.ClientOptions) (azcore.TokenCredential, error) {
			return identityEndpoint{settings: s, wire: w}, nil
		}
		return m
	}
	m.cachesGlobally = true
	m.credential = func(_ context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
		s.Secrets.Add(os.Getenv("IDENTITY_HEADER"))
		identity := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
		if s.ClientID != "" {
			identity.ID = azidentity.ClientID(s.ClientID)
		}
		return azidentity.NewManagedIdentityCredential(identity)
	}
	return m
}

// announced reports whether the platform names the endpoint itself, as App Service, Arc and Cloud Shell do.
// The SDK knows the protocol of each, and cannot be given another endpoint.
func announced(endpoint string) bool {
	return endpoint == os.Getenv("MSI_ENDPOINT") ||
		endpoint == os.Getenv("IDENTITY_ENDPOINT") && cmp.Or(os.Getenv("IDENTITY_HEADER"), os.Getenv("IMDS_ENDPOINT")) != ""
}

// identityEndpoint asks msi_endpoint as one asks a virtual machine's metadata service.
type identityEndpoint struct {
	settings Settings
	wire     *wire
}

func (e identityEndpoint) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.settings.MSIEndpoint, nil)
	if err != nil || request.URL.Host == "" {
		return azcore.AccessToken{}, fmt.Errorf("%q is not a URL", e.settings.MSIEndpoint)
	}
	query := request.URL.Query()
	query.Set("api-version", cmp.Or(e.settings.MSIAPIVersion, "2018-02-01"))
	query.Set("resource", strings.TrimSuffix(options.Scopes[0], "/.default"))
	if e.settings.ClientID != "" {
		query.Set("client_id", e.settings.ClientID)
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Metadata", "true")
	body, err := e.wire.fetch(request)
	if err != nil {
		return azcore.AccessToken{}, err
	}
	var reply struct {
		Token     string      `json:"access_token"`
		ExpiresOn json.Number `json:"expires_on"`
		ExpiresIn json.Number `json:"expires_in"`
	}
	if json.Unmarshal(body, &reply) != nil || reply.Token == "" {
		return azcore.AccessToken{}, errors.New("its answer holds no token")
	}
	if at, err := reply.ExpiresOn.Int64(); err == nil {
		return azcore.AccessToken{Token: reply.Token, ExpiresOn: time.Unix(at, 0)}, nil
	}
	// A token with no lifetime is asked for again at each request.
	seconds, _ := reply.ExpiresIn.Int64()
	return azcore.AccessToken{Token: reply.Token, ExpiresOn: time.Now().Add(time.Duration(seconds) * time.Second)}, nil
}
