package azure_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryFormOfAnApplicationsCredentialSignsIn(t *testing.T) {
	t.Parallel()
	env, base := newAzure(t)
	key, template := must(rsa.GenerateKey(rand.Reader, 2048)), &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
	const token, requestToken = "the-federated-token", "the-request-token"
	env.Azure.Sim.RegisterCertificate(must(x509.ParseCertificate(der)))
	env.Azure.Sim.RegisterFederatedToken(token)
	env.InterceptAll(proxy.On("", "/ci", func(r *proxy.Request, _ proxy.Next) *proxy.Response {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+requestToken:
		case r.Method == http.MethodGet && r.Query.Get("audience") == "api://AzureADTokenExchange" && r.Query.Get("job") == "7":
			return proxy.JSON(http.StatusOK, `{"value":"`+token+`"}`)
		case r.Method == http.MethodPost && r.Query.Get("serviceConnectionId") == "deploy":
			return proxy.JSON(http.StatusOK, `{"oidcToken":"`+token+`"}`)
		}
		return proxy.JSON(http.StatusForbidden, `{}`)
	}))
	ci := env.Azure.URL + "/ci?job=7"

	for name, s := range map[string]azure.Settings{
		"secret":           {ClientSecret: base.ClientSecret},
		"secret file":      {ClientSecretFilePath: writeFile(t, "secret", base.ClientSecret+"\n")},
		"certificate":      {ClientCertificate: base64.StdEncoding.EncodeToString([]byte(certificate))},
		"certificate file": {ClientCertificatePath: writeFile(t, "client.pem", certificate)},
		"PKCS #12": {
			ClientCertificate:         base64.StdEncoding.EncodeToString(must(pkcs12.Modern.Encode(key, must(x509.ParseCertificate(der)), nil, "open sesame"))),
			ClientCertificatePassword: "open sesame",
		},
		"client ID file":  {ClientIDFilePath: writeFile(t, "id", base.ClientID+"\n"), ClientSecret: base.ClientSecret},
		"OIDC token":      {UseOIDC: true, OIDCToken: token},
		"OIDC token file": {UseOIDC: true, OIDCTokenFilePath: writeFile(t, "token", token)},
		"GitHub Actions":  {UseOIDC: true, OIDCRequestURL: ci, OIDCRequestToken: requestToken},
		"Azure Pipelines": {UseOIDC: true, OIDCRequestURL: ci, OIDCRequestToken: requestToken, ServiceConnectionID: "deploy"},
	} {
		s.MetadataHost, s.CAFile, s.TenantID = base.MetadataHost, base.CAFile, base.TenantID
		if s.ClientIDFilePath == "" {
			s.ClientID = base.ClientID
		}
		if err := readZone(azure.NewConnection(s)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSettingsThatContradictEachOtherAreRefused(t *testing.T) {
	env, base := newAzure(t)
	// Were a managed identity tried, it would be here and not at a metadata address.
	t.Setenv("IDENTITY_ENDPOINT", env.Azure.URL+azuresim.ManagedIdentityPath)
	t.Setenv("IDENTITY_HEADER", env.Azure.Sim.IdentityHeader())
	other := writeFile(t, "other", "another-value")
	for want, edit := range map[string]func(*azure.Settings){
		"ARM_CLIENT_ID_FILE_PATH":     func(s *azure.Settings) { s.ClientIDFilePath = other },
		"ARM_CLIENT_SECRET_FILE_PATH": func(s *azure.Settings) { s.ClientSecretFilePath = other },
		"ARM_OIDC_TOKEN_FILE_PATH": func(s *azure.Settings) {
			s.ClientSecret, s.UseOIDC, s.OIDCToken, s.OIDCTokenFilePath = "", true, "a-token", other
		},
		"Azure takes up to 3": func(s *azure.Settings) { s.AuxiliaryTenantIDs = []string{"a", "b", "c", "d"} },
		"cannot sign in to another tenant": func(s *azure.Settings) {
			s.ClientSecret, s.UseMSI, s.AuxiliaryTenantIDs = "", true, []string{azuresim.AuxiliaryTenantID}
		},
	} {
		settings := base
		edit(&settings)
		failsWith(t, readZone(azure.NewConnection(settings)), want)
	}
}

func TestAnAuxiliaryTenantsTokenIsRenewedToo(t *testing.T) {
	t.Parallel()
	env, settings := newAzure(t)
	settings.AuxiliaryTenantIDs = []string{azuresim.AuxiliaryTenantID}
	connection := azure.NewConnection(settings)
	for range 2 {
		err := readZone(connection)
		requests := env.Requests()
		if got := env.Azure.Sim.AuxiliaryTenants(requests[len(requests)-1].Header); err != nil || !slices.Equal(got, settings.AuxiliaryTenantIDs) {
			t.Errorf("got %v with valid tokens for %v", err, got)
		}
		env.Azure.Sim.ExpireTokens()
	}
}

func TestARotatedTokenFileIsReadAgain(t *testing.T) {
	t.Parallel()
	env, settings := newAzure(t)
	settings.ClientSecret, settings.UseOIDC, settings.OIDCTokenFilePath = "", true, filepath.Join(t.TempDir(), "token")
	connection := azure.NewConnection(settings)
	for _, token := range []string{"the-first-token", "the-second-token"} {
		env.Azure.Sim.RegisterFederatedToken(token)
		env.Azure.Sim.ExpireTokens()
		if err := os.WriteFile(settings.OIDCTokenFilePath, []byte(token), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := readZone(connection); err != nil || !strings.Contains(sentBodies(env.AllRequests()), token) {
			t.Errorf("got %v, want a sign-in with %s", err, token)
		}
	}
}

func sentBodies(entries []proxy.Entry) string {
	var all strings.Builder
	for _, entry := range entries {
		all.Write(entry.Body)
	}
	return all.String()
}

func TestAManagedIdentityIsUsedOnlyWhenAskedFor(t *testing.T) {
	env, settings := newAzure(t)
	t.Setenv("IDENTITY_ENDPOINT", env.Azure.URL+azuresim.ManagedIdentityPath)
	t.Setenv("IDENTITY_HEADER", env.Azure.Sim.IdentityHeader())
	settings.ClientSecret, settings.TenantID = "", ""
	if failsWith(t, readZone(azure.NewConnection(settings)), "no Azure credential"); count(env.AllRequests(), azuresim.ManagedIdentityPath) > 0 {
		t.Errorf("got %v without use_msi", env.AllRequests())
	}

	settings.UseMSI = true
	for _, settings.ClientID = range []string{"", azuresim.ClientID} {
		connection := azure.NewConnection(settings)
		for range 2 {
			if err := readZone(connection); err != nil {
				t.Errorf("client %q: %v", settings.ClientID, err)
			}
			env.Azure.Sim.ExpireTokens()
		}
	}
	settings.ClientID = azuresim.TenantID
	failsWith(t, readZone(azure.NewConnection(settings)), "a managed identity", "client_id")
}

func TestTheCLISignsInWhenNothingElseIsSet(t *testing.T) {
	env, settings := newAzure(t)
	settings.ClientSecret, settings.UseCLI = "", true
	install := func(script string) {
		t.Setenv("PATH", filepath.Dir(writeFile(t, "az", "#!/bin/sh\n"+script)))
	}
	install(fmt.Sprintf(`case "$*" in *"--resource %s"*"--tenant %s") echo '{"accessToken":"%s","expires_on":%d}';; *) exit 1;; esac`,
		env.Azure.URL, settings.TenantID, env.Azure.Sim.Token(), time.Now().Add(time.Hour).Unix()))
	if err := readZone(azure.NewConnection(settings)); err != nil {
		t.Error(err)
	}

	install(`echo "ERROR: no account is signed in" >&2; exit 1`)
	failsWith(t, readZone(azure.NewConnection(settings)), "no account is signed in", "az login", "ARM_CLIENT_SECRET")
}

func TestTheCLIIsAskedForTheSubscriptionsAccountAndForEachAuxiliaryTenant(t *testing.T) {
	env, settings := newAzure(t)
	settings.ClientSecret, settings.UseCLI = "", true
	settings.SubscriptionID, settings.AuxiliaryTenantIDs = azuresim.SubscriptionID, []string{azuresim.AuxiliaryTenantID}
	asked := writeFile(t, "asked", "")
	t.Setenv("PATH", filepath.Dir(writeFile(t, "az", fmt.Sprintf(`#!/bin/sh
shift 6; echo "$*" >>%q; echo '{"accessToken":"%s","expires_on":%d}'`, asked, env.Azure.Sim.Token(), time.Now().Add(time.Hour).Unix()))))
	if err := readZone(azure.NewConnection(settings)); err != nil {
		t.Error(err)
	}
	want := fmt.Sprintf("--subscription %s\n--tenant %s\n", azuresim.SubscriptionID, azuresim.AuxiliaryTenantID)
	if got, err := os.ReadFile(asked); string(got) != want {
		t.Errorf("az was asked with %q (%v), want %q", got, err, want)
	}
}
