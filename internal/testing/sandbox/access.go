package sandbox

import (
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/testing/sandbox/neutron"
)

// AzureAccess is how a client reaches the Azure simulator through the proxy.
type AzureAccess struct {
	URL            string
	MetadataHost   string
	CAFile         string
	SubscriptionID string
	ResourceGroup  string
	TenantID       string
	ClientID       string
	ClientSecret   string
}

// Environ gives the access as NAME=value settings.
func (a AzureAccess) Environ() []string {
	return []string{
		"ARM_METADATA_HOSTNAME=" + a.MetadataHost,
		"ARM_SUBSCRIPTION_ID=" + a.SubscriptionID,
		"ARM_TENANT_ID=" + a.TenantID,
		"ARM_CLIENT_ID=" + a.ClientID,
		"ARM_CLIENT_SECRET=" + a.ClientSecret,
		"ARM_USE_CLI=false",
		"SSL_CERT_FILE=" + a.CAFile,
		// azurerm would otherwise ask for parts of Azure that are not simulated.
		"ARM_PROVIDER_ENHANCED_VALIDATION=false",
		"ARM_RESOURCE_PROVIDER_REGISTRATIONS=none",
	}
}

// OpenStackAccess is how a client reaches Keystone and Neutron through the proxy.
type OpenStackAccess struct {
	neutron.Account
	AuthURL    string
	NetworkURL string // as in the catalog
	CAFile     string // empty over plain HTTP
	Region     string
	DomainID   string
	DomainName string
}

// Environ gives the access as NAME=value settings.
func (a OpenStackAccess) Environ() []string {
	env := []string{
		"OS_AUTH_URL=" + a.AuthURL,
		"OS_IDENTITY_API_VERSION=3",
		"OS_REGION_NAME=" + a.Region,
		"OS_USERNAME=" + a.Username,
		"OS_PASSWORD=" + a.Password,
		"OS_USER_DOMAIN_NAME=" + a.DomainName,
		"OS_PROJECT_NAME=" + a.ProjectName,
		"OS_PROJECT_DOMAIN_NAME=" + a.DomainName,
	}
	if a.CAFile != "" {
		env = append(env, "OS_CACERT="+a.CAFile)
	}
	return env
}

// KubernetesAccess is how a client reaches a kube-apiserver through the proxy.
type KubernetesAccess struct {
	Host       string
	CAFile     string
	Token      string
	Kubeconfig string // a file that holds the three above
	Context    string // its one context
}

// Environ gives the access as NAME=value settings.
func (a KubernetesAccess) Environ() []string {
	return []string{"KUBECONFIG=" + a.Kubeconfig, "KUBE_CONFIG_PATH=" + a.Kubeconfig}
}

// IsCloudSetting reports whether a variable, given by name or as NAME=value, could lead a client to a real cloud.
func IsCloudSetting(variable string) bool {
	return slices.ContainsFunc([]string{
		"ARM_", "AZURE_", "AZURESUBSCRIPTION_", "IDENTITY_", "IMDS_", "MSI_",
		"ACTIONS_ID_TOKEN_", "SYSTEM_ACCESSTOKEN", "SYSTEM_OIDCREQUESTURI",
		"OS_", "KUBE_", "KUBECONFIG", "KUBERNETES_",
	}, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}
