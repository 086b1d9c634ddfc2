package azure

import "terraform-provider-reconcile/internal/redact"

// Settings says where Azure is and how to sign in. The fields are named after azurerm's arguments.
type Settings struct {
	// Unknown says that some setting waits on another resource, so none can be used yet.
	Unknown bool

	SubscriptionID, TenantID, ClientID, ClientIDFilePath string

	ClientSecret, ClientSecretFilePath string
	// ClientCertificate is in base64.
	ClientCertificate, ClientCertificatePath, ClientCertificatePassword string

	UseOIDC                          bool
	OIDCToken, OIDCTokenFilePath     string
	OIDCRequestURL, OIDCRequestToken string
	// ServiceConnectionID makes the request for an OIDC token one to Azure Pipelines.
	ServiceConnectionID string

	UseMSI, UseCLI bool

	Environment, MetadataHost, CAFile string

	UserAgent string
	Secrets   *redact.Secrets
}
