package azure

import (
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/redact"
)

// Settings says where Azure is and how to sign in. The fields are named after azurerm's arguments.
type Settings struct {
	// Unknown says that some setting waits on another resource, so none can be used yet.
	Unknown bool
	// Invalid, if set, is why the settings cannot be used. It is reported at first use.
	Invalid error

	SubscriptionID, TenantID, ClientID, ClientIDFilePath string
	AuxiliaryTenantIDs                                   []string

	ClientSecret, ClientSecretFilePath string
	// ClientCertificate is in base64.
	ClientCertificate, ClientCertificatePath, ClientCertificatePassword string

	UseOIDC                      bool
	OIDCToken, OIDCTokenFilePath string
	// OIDCTokenIsRenewed says that something keeps the file fresh.
	OIDCTokenIsRenewed               bool
	OIDCRequestURL, OIDCRequestToken string
	// ServiceConnectionID makes the request for an OIDC token one to Azure Pipelines.
	ServiceConnectionID string

	UseMSI, UseCLI             bool
	MSIEndpoint, MSIAPIVersion string

	Environment, MetadataHost, CAFile string

	UserAgent string
	Secrets   *redact.Secrets
}

func (s Settings) usable() error {
	if s.Unknown {
		return engine.ErrSettingsUnknown
	}
	return s.Invalid
}
