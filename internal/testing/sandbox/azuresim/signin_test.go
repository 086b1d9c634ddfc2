package azuresim_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"

	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

func newCertificate(t *testing.T) (*x509.Certificate, *rsa.PrivateKey) {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}
	return certificate, key
}

func TestAzureSDKSignsInWithEachCredential(t *testing.T) {
	sim := azuresim.New(azuresim.Options{})
	server := httptest.NewTLSServer(sim)
	defer server.Close()
	// Each of these would send the SDK to another host.
	for _, name := range []string{"AZURE_REGIONAL_AUTHORITY_NAME", "MSAL_FORCE_REGION", "IDENTITY_SERVER_THUMBPRINT"} {
		t.Setenv(name, "")
	}
	t.Setenv("IDENTITY_ENDPOINT", server.URL+azuresim.ManagedIdentityPath)
	t.Setenv("IDENTITY_HEADER", "wrong")
	options := azcore.ClientOptions{Transport: server.Client(), Cloud: cloud.Configuration{
		ActiveDirectoryAuthorityHost: server.URL,
		Services:                     map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: {Endpoint: server.URL, Audience: server.URL + "/"}},
	}}
	must := func(credential azcore.TokenCredential, err error) azcore.TokenCredential {
		if err != nil {
			t.Fatal(err)
		}
		return credential
	}
	secret := func(tenant, client, secret string) azcore.TokenCredential {
		return must(azidentity.NewClientSecretCredential(tenant, client, secret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true}))
	}
	certificate := func(registered bool) azcore.TokenCredential {
		c, key := newCertificate(t)
		if registered {
			sim.RegisterCertificate(c)
		}
		return must(azidentity.NewClientCertificateCredential(azuresim.TenantID, azuresim.ClientID, []*x509.Certificate{c}, key,
			&azidentity.ClientCertificateCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true}))
	}
	federated := func(token string) azcore.TokenCredential {
		return must(azidentity.NewClientAssertionCredential(azuresim.TenantID, azuresim.ClientID, func(context.Context) (string, error) { return token, nil },
			&azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true}))
	}
	createZone := func(credential azcore.TokenCredential) error {
		zones, err := armprivatedns.NewPrivateZonesClient(azuresim.SubscriptionID, credential, &arm.ClientOptions{ClientOptions: options})
		if err != nil {
			return err
		}
		poller, err := zones.BeginCreateOrUpdate(t.Context(), azuresim.ResourceGroup, "corp.internal", armprivatedns.PrivateZone{Location: new("global")}, nil)
		if err == nil {
			_, err = poller.PollUntilDone(t.Context(), nil)
		}
		return err
	}
	check := func(name string, credential azcore.TokenCredential, refusal string) {
		t.Helper()
		if err := createZone(credential); (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: got error %v, want %q", name, err, refusal)
		}
	}

	sim.RegisterFederatedToken("trusted")
	check("secret", secret(azuresim.TenantID, azuresim.ClientID, sim.ClientSecret()), "")
	check("wrong secret", secret(azuresim.TenantID, azuresim.ClientID, "wrong"), "AADSTS7000215")
	check("unknown client", secret(azuresim.TenantID, "other", sim.ClientSecret()), "AADSTS700016")
	check("unknown tenant", secret("other", azuresim.ClientID, sim.ClientSecret()), "AADSTS90002")
	check("certificate", certificate(true), "")
	check("unregistered certificate", certificate(false), "AADSTS700027")
	check("federated token", federated("trusted"), "")
	check("unregistered federated token", federated("other"), "AADSTS70021")

	// The SDK caches managed identity tokens for the process, so the refusal comes first.
	identity := must(azidentity.NewManagedIdentityCredential(&azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}))
	check("wrong identity header", identity, "X-IDENTITY-HEADER")
	t.Setenv("IDENTITY_HEADER", sim.IdentityHeader())
	check("managed identity", identity, "")
}

func TestARMRefusesTokensThatAreNotGood(t *testing.T) {
	c := newClient(t, azuresim.Switches{})
	zone := c.zone("corp.internal")
	signIn := func(resource string) string {
		return c.do("GET", azuresim.ManagedIdentityPath+"?resource="+resource, "", "X-Identity-Header", c.IdentityHeader()).is(200, "").text("access_token")
	}
	c.do("GET", zone, "", "Authorization", "").is(401, "AuthenticationFailed")
	c.do("GET", zone, "", "Authorization", "Bearer unknown").is(401, "InvalidAuthenticationToken")
	c.ExpireTokens()
	c.get(zone).is(401, "ExpiredAuthenticationToken")
	c.token = signIn("https://other.test")
	c.get(zone).is(401, "InvalidAuthenticationTokenAudience")
	c.token = signIn(c.get("/metadata/endpoints").text("resourceManager"))
	c.get(zone).is(200, "")
	c.wait(time.Hour)
	c.get(zone).is(401, "ExpiredAuthenticationToken")
}
