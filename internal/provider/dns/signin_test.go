package dns_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/pki"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

const federatedToken, requestToken = "the-federated-token", "the-request-token"

// signIn is a workspace that knows where the simulator is, and has no credential.
type signIn struct {
	*acctest.Workspace
	t   *testing.T
	env *sandboxtest.Env
}

func newSignIn(t *testing.T) signIn {
	t.Helper()
	env, w := simulated(t)
	env.Azure.Sim.RegisterFederatedToken(federatedToken)
	// If the provider turned to the SDK's managed identity by mistake, it would go here and not to a metadata address.
	w.Env = append(w.Env, "ARM_CLIENT_SECRET=", "IDENTITY_ENDPOINT="+env.Azure.URL+azuresim.ManagedIdentityPath, "IDENTITY_HEADER=wrong")
	return signIn{Workspace: w, t: t, env: env}
}

func (s signIn) file(name, content string) string {
	path := filepath.Join(s.t.TempDir(), name)
	check(s.t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

// serve returns the URL of a fake that gives body to a request that it accepts.
func (s signIn) serve(accepts func(*proxy.Request) bool, body string) string {
	s.env.InterceptAll(proxy.On("", "/fake", func(r *proxy.Request, _ proxy.Next) *proxy.Response {
		if !accepts(r) {
			return proxy.JSON(http.StatusForbidden, `{}`)
		}
		return proxy.JSON(http.StatusOK, body)
	}))
	return s.env.Azure.URL + "/fake"
}

// cli installs an az that answers only to arguments that end as given.
func (s signIn) cli(ending string) []string {
	az := s.file("az", fmt.Sprintf("#!/bin/sh\ncase \"$*\" in \"account get-access-token \"*%q) echo '{\"accessToken\":%q,\"expires_on\":%d}';; *) exit 1;; esac",
		s.env.Azure.URL+"/ "+ending, s.env.Azure.Sim.Token(), time.Now().Add(time.Hour).Unix()))
	return []string{"ARM_USE_CLI=", "ARM_CLIENT_ID=", "PATH=" + filepath.Dir(az) + string(os.PathListSeparator) + os.Getenv("PATH")}
}

func TestEachWayOfSigningInWorksFromItsPlatformsVariables(t *testing.T) {
	t.Parallel()
	bears := func(r *proxy.Request) bool { return r.Header.Get("Authorization") == "Bearer "+requestToken }
	for name, variables := range map[string]func(signIn) []string{
		"the CLI": func(s signIn) []string { return s.cli("--subscription " + azuresim.SubscriptionID) },
		"Cloud Shell": func(s signIn) []string {
			return append(s.cli("--subscription "+azuresim.SubscriptionID), "AZUREPS_HOST_ENVIRONMENT=cloud-shell/1.0")
		},
		"a certificate": func(s signIn) []string {
			pair, err := pki.New(s.t.TempDir())
			check(s.t, err)
			chain, _ := os.ReadFile(pair.CertFile)
			key, _ := os.ReadFile(pair.KeyFile)
			leaf, _ := pem.Decode(chain)
			certificate, err := x509.ParseCertificate(leaf.Bytes)
			check(s.t, err)
			s.env.Azure.Sim.RegisterCertificate(certificate)
			return []string{"ARM_CLIENT_CERTIFICATE_PATH=" + s.file("client.pem", string(chain)+string(key))}
		},
		"workload identity": func(s signIn) []string {
			return []string{
				"ARM_USE_AKS_WORKLOAD_IDENTITY=true", "ARM_TENANT_ID=", "ARM_CLIENT_ID=", "AZURE_TENANT_ID=" + azuresim.TenantID,
				"AZURE_CLIENT_ID=" + azuresim.ClientID, "AZURE_FEDERATED_TOKEN_FILE=" + s.file("token", federatedToken),
			}
		},
		"GitHub Actions": func(s signIn) []string {
			url := s.serve(func(r *proxy.Request) bool {
				return bears(r) && r.Method == http.MethodGet && r.Query.Encode() == "api-version=2.0&audience=api%3A%2F%2FAzureADTokenExchange"
			}, `{"count":1,"value":"`+federatedToken+`"}`)
			return []string{"ARM_USE_OIDC=true", "ACTIONS_ID_TOKEN_REQUEST_URL=" + url + "?api-version=2.0", "ACTIONS_ID_TOKEN_REQUEST_TOKEN=" + requestToken}
		},
		"Azure Pipelines": func(s signIn) []string {
			url := s.serve(func(r *proxy.Request) bool {
				return bears(r) && r.Method == http.MethodPost && r.Query.Encode() == "api-version=7.1&serviceConnectionId=deploy"
			}, `{"oidcToken":"`+federatedToken+`"}`)
			return []string{"ARM_USE_OIDC=true", "SYSTEM_OIDCREQUESTURI=" + url, "SYSTEM_ACCESSTOKEN=" + requestToken, "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID=deploy"}
		},
		"App Service": func(s signIn) []string {
			return []string{
				"ARM_USE_MSI=true", "IDENTITY_HEADER=" + s.env.Azure.Sim.IdentityHeader(), "ARM_MSI_ENDPOINT=" + s.env.Azure.URL + azuresim.ManagedIdentityPath,
			}
		},
		"msi_endpoint": func(s signIn) []string {
			url := s.serve(func(r *proxy.Request) bool {
				return r.Header.Get("Metadata") == "true" && r.Query.Get("api-version") == "2019-08-01" &&
					r.Query.Get("client_id") == azuresim.ClientID && r.Query.Get("resource") == s.env.Azure.URL+"/"
			}, fmt.Sprintf(`{"access_token":%q,"expires_in":"3600"}`, s.env.Azure.Sim.Token()))
			return []string{"ARM_USE_MSI=true", "ARM_MSI_ENDPOINT=" + url, "ARM_MSI_API_VERSION=2019-08-01"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSignIn(t)
			s.Env = append(s.Env, variables(s)...)
			s.Init(corpBlock(""))
			s.Apply()
			_, err := s.env.Azure.Clients.NewPrivateZonesClient().Get(t.Context(), azuresim.ResourceGroup, "corp.internal", nil)
			check(t, err)
		})
	}
}

func TestAFixedOIDCTokenIsTradedBeforeASlowResourceEnds(t *testing.T) {
	s := newSignIn(t)
	s.Env = append(s.Env, "ARM_USE_OIDC=true", "ARM_OIDC_TOKEN="+federatedToken)
	s.env.Azure.Sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, "corp.internal", nil)
	signedIn := filepath.Join(t.TempDir(), "signed-in")
	s.Init(
		acctest.ResourceBlock("terraform_data", "slow", fmt.Sprintf("input = %q", corpID), fmt.Sprintf(
			"provisioner \"local-exec\" {\ncommand = \"for i in $(seq 300); do [ -e '%s' ] && exit; sleep 0.1; done; exit 1\"\n}", signedIn)),
		acctest.ResourceBlock(recordType, "api", "zone_id = terraform_data.slow.output", `name = "api"`, `type = "A"`, `records = ["10.0.0.4"]`))
	s.Must("plan", "-out=plan")

	// The slow resource ends once the provider has signed in, and by then the token has expired.
	s.env.InterceptAll(proxy.On(http.MethodPost, "/token", proxy.After(func(*proxy.Request, *proxy.Response) {
		s.env.Azure.Sim.ExpireFederatedToken(federatedToken)
		if err := os.WriteFile(signedIn, nil, 0o600); err != nil {
			t.Error(err)
		}
	})))
	s.Must("apply", "plan")
	acctest.WantText(t, s.Fails("plan"), "AADSTS700024", "oidc_request_url")
}

func TestALinkToAnotherTenantsNetworkNeedsThatTenantsToken(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure)
	sim := env.Azure.Sim
	sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, "corp.internal", nil)
	env.Intercept(proxy.On(http.MethodPut, "/virtualNetworkLinks/", func(r *proxy.Request, next proxy.Next) *proxy.Response {
		if !slices.Contains(sim.AuxiliaryTenants(r.Header), azuresim.AuxiliaryTenantID) {
			return proxy.Failure(proxy.Azure, http.StatusForbidden, "LinkedAuthorizationFailed", "The current tenant is not authorized to access the linked subscription.")
		}
		return next()
	}))
	link := func(tenants ...string) acctest.Outcome {
		ids := strings.ReplaceAll(fmt.Sprintf("%q", tenants), " ", ", ")
		settings := acctest.Settings(`owner = "us"` + "\n" + acctest.AzureBlock(env, "auxiliary_tenant_ids = "+ids))
		return acctest.NewDirect(t, settings, linkType).Apply(fmt.Sprintf("zone_id = %q\nname = \"hub\"\nvirtual_network_id = %q", corpID, hubNetwork))
	}
	acctest.WantText(t, link().Errors, "add that tenant to auxiliary_tenant_ids")
	acctest.WantText(t, link(azuresim.ClientID).Errors, "AADSTS90002", "check auxiliary_tenant_ids")
	link(azuresim.AuxiliaryTenantID).Did(t, acctest.Create)
}
