package azure

import (
	"context"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"software.sslmate.com/src/go-pkcs12"
)

const everyWay = "set client_id and tenant_id with client_secret, client_certificate_path or use_oidc, or set use_msi, " +
	"in the provider's azure block or as ARM_CLIENT_ID, ARM_TENANT_ID, ARM_CLIENT_SECRET and so on"

// method is one way of signing in.
type method struct {
	// name and advice go into the error when it fails.
	name, advice string
	// credential returns a new credential, which has no token cached.
	credential func(ctx context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error)
	// cachesGlobally says that even a new credential would return the last token.
	cachesGlobally bool
	// oneTenant says that it cannot sign in to a tenant of the caller's choice.
	oneTenant bool
}

// chooseMethod takes the first way that is configured, in azurerm's order. It never falls back to
// another, which could act as a different identity.
func chooseMethod(s Settings, w *wire) (method, error) {
	var m method
	if s.ClientIDFilePath != "" {
		var err error
		if s.ClientID, err = s.inlineOrFile(s.ClientID, s.ClientIDFilePath, "client_id"); err != nil {
			return m, err
		}
	}
	switch {
	case s.ClientCertificate != "" || s.ClientCertificatePath != "":
		m = method{name: "a client certificate", advice: "check client_certificate or client_certificate_path, client_id and tenant_id", credential: s.certificate}
	case s.ClientSecret != "" || s.ClientSecretFilePath != "":
		m = method{name: "a client secret", advice: "check client_secret (ARM_CLIENT_SECRET), client_id and tenant_id", credential: s.secret}
	case s.UseOIDC:
		m = method{name: "an OIDC token", advice: "check the application's federated credentials, client_id and tenant_id", credential: s.federated(w)}
		if s.OIDCToken != "" {
			m.advice += ". A fixed oidc_token (ARM_OIDC_TOKEN) lasts minutes: in a longer job, use oidc_request_url"
		}
	case s.UseMSI:
		return s.managedIdentity(w), nil
	case s.UseCLI:
		return method{name: "the Azure CLI, as no other credential is set", advice: "run `az login`, or " + everyWay, credential: s.cli, oneTenant: inCloudShell()}, nil
	default:
		return m, errors.New("no Azure credential is set: " + everyWay + ", or turn use_cli on")
	}
	if s.TenantID == "" {
		return m, fmt.Errorf("signing in to Azure with %s needs tenant_id in the provider's azure block, or ARM_TENANT_ID", m.name)
	}
	if s.ClientID == "" {
		return m, fmt.Errorf("signing in to Azure with %s needs client_id in the provider's azure block, or ARM_CLIENT_ID", m.name)
	}
	return m, nil
}

// Instance discovery is off throughout: it would ask the public cloud about any other cloud's authority.

func (s Settings) secret(_ context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
	secret, err := s.inlineOrFile(s.ClientSecret, s.ClientSecretFilePath, "client_secret")
	if err != nil {
		return nil, err
	}
	return azidentity.NewClientSecretCredential(s.TenantID, s.ClientID, secret,
		&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
}

func (s Settings) certificate(_ context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
	data, err := base64.StdEncoding.DecodeString(s.ClientCertificate)
	if err != nil {
		return nil, fmt.Errorf("client_certificate is not base64: %w", err)
	}
	if len(data) == 0 {
		if data, err = os.ReadFile(s.ClientCertificatePath); err != nil {
			return nil, fmt.Errorf("client_certificate_path: %w", err)
		}
	}
	chain, key, err := parseCertificate(data, s.ClientCertificatePassword)
	if err != nil {
		return nil, fmt.Errorf("%w (it must be PEM with an unencrypted key, or PKCS #12 that client_certificate_password opens)", err)
	}
	return azidentity.NewClientCertificateCredential(s.TenantID, s.ClientID, chain, key,
		&azidentity.ClientCertificateCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true, SendCertificateChain: true})
}

// parseCertificate has its own PKCS #12 reader, since the SDK's cannot open what OpenSSL 3 writes.
func parseCertificate(data []byte, password string) ([]*x509.Certificate, crypto.PrivateKey, error) {
	if block, _ := pem.Decode(data); block != nil {
		return azidentity.ParseCertificates(data, nil)
	}
	key, leaf, authorities, err := pkcs12.DecodeChain(data, password)
	return append([]*x509.Certificate{leaf}, authorities...), key, err
}

func (s Settings) federated(w *wire) func(context.Context, azcore.ClientOptions) (azcore.TokenCredential, error) {
	return func(ctx context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
		assertion, err := s.oidcToken(ctx, w)
		if err != nil {
			return nil, err
		}
		return azidentity.NewClientAssertionCredential(s.TenantID, s.ClientID, func(context.Context) (string, error) { return assertion, nil },
			&azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	}
}

// inCloudShell reports whether the CLI signs in with Cloud Shell's own identity, and so refuses --tenant.
func inCloudShell() bool {
	return strings.HasPrefix(os.Getenv("AZUREPS_HOST_ENVIRONMENT"), "cloud-shell/")
}

func (s Settings) cli(context.Context, azcore.ClientOptions) (azcore.TokenCredential, error) {
	// The CLI refuses a tenant and a subscription together. As for azurerm, the subscription comes first, since it
	// also chooses among several accounts that are signed in.
	options := &azidentity.AzureCLICredentialOptions{Subscription: s.SubscriptionID}
	if s.SubscriptionID == "" && !inCloudShell() {
		options.TenantID = s.TenantID
	}
	return azidentity.NewAzureCLICredential(options)
}

// inlineOrFile reads the file at each sign-in, since what is in it may be rotated. Like azurerm, it does not
// choose between a setting and a file that disagree.
func (s Settings) inlineOrFile(inline, path, setting string) (string, error) {
	if inline = strings.TrimSpace(inline); path == "" {
		return inline, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s_file_path: %w", setting, err)
	}
	value := strings.TrimSpace(string(data))
	if value == "" {
		return "", fmt.Errorf("%s_file_path: %s is empty", setting, path)
	}
	s.Secrets.Add(value)
	if inline != "" && inline != value {
		return "", fmt.Errorf("%[1]s (ARM_%[2]s) differs from what is in %[3]s, which %[1]s_file_path (ARM_%[2]s_FILE_PATH) names: unset one",
			setting, strings.ToUpper(setting), path)
	}
	return value, nil
}
