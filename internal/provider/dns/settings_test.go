package dns

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure"
)

// Every variable of azurerm 4.74, with the setting that it gives. One that gives none cannot change where or as whom
// the provider writes.
func TestEveryVariableOfAzurermIsObeyedOrHarmless(t *testing.T) {
	const value, aks = "chosen", " ARM_USE_AKS_WORKLOAD_IDENTITY=true"
	for variables, want := range map[string]azure.Settings{
		"ARM_SUBSCRIPTION_ID":             {SubscriptionID: value},
		"ARM_TENANT_ID":                   {TenantID: value},
		"ARM_AUXILIARY_TENANT_IDS=a;b":    {AuxiliaryTenantIDs: []string{"a", "b"}},
		"ARM_CLIENT_ID":                   {ClientID: value},
		"ARM_CLIENT_ID_FILE_PATH":         {ClientIDFilePath: value},
		"ARM_CLIENT_SECRET":               {ClientSecret: value},
		"ARM_CLIENT_SECRET_FILE_PATH":     {ClientSecretFilePath: value},
		"ARM_CLIENT_CERTIFICATE":          {ClientCertificate: value},
		"ARM_CLIENT_CERTIFICATE_PATH":     {ClientCertificatePath: value},
		"ARM_CLIENT_CERTIFICATE_PASSWORD": {ClientCertificatePassword: value},
		"ARM_ENVIRONMENT":                 {Environment: value},
		"ARM_METADATA_HOSTNAME":           {MetadataHost: value},
		"ARM_USE_CLI=true":                {UseCLI: true},
		"ARM_USE_MSI=true":                {UseMSI: true},
		"ARM_MSI_ENDPOINT":                {MSIEndpoint: value},
		"ARM_MSI_API_VERSION":             {MSIAPIVersion: value},

		"ARM_USE_OIDC=true":                       {UseOIDC: true},
		"ARM_OIDC_TOKEN":                          {OIDCToken: value},
		"ARM_OIDC_TOKEN_FILE_PATH":                {OIDCTokenFilePath: value},
		"ARM_OIDC_REQUEST_URL":                    {OIDCRequestURL: value},
		"ACTIONS_ID_TOKEN_REQUEST_URL":            {OIDCRequestURL: value},
		"SYSTEM_OIDCREQUESTURI":                   {OIDCRequestURL: value},
		"ARM_OIDC_REQUEST_TOKEN":                  {OIDCRequestToken: value},
		"ACTIONS_ID_TOKEN_REQUEST_TOKEN":          {OIDCRequestToken: value},
		"SYSTEM_ACCESSTOKEN":                      {OIDCRequestToken: value},
		"ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID":  {ServiceConnectionID: value},
		"ARM_OIDC_AZURE_SERVICE_CONNECTION_ID":    {ServiceConnectionID: value},
		"AZURESUBSCRIPTION_SERVICE_CONNECTION_ID": {ServiceConnectionID: value},
		"AZURE_TENANT_ID" + aks:                   {UseOIDC: true, OIDCTokenIsRenewed: true, TenantID: value},
		"AZURE_CLIENT_ID" + aks:                   {UseOIDC: true, OIDCTokenIsRenewed: true, ClientID: value},
		"AZURE_FEDERATED_TOKEN_FILE" + aks:        {UseOIDC: true, OIDCTokenIsRenewed: true, OIDCTokenFilePath: value},

		// azurerm too reads these only for workload identity.
		"AZURE_TENANT_ID AZURE_CLIENT_ID AZURE_FEDERATED_TOKEN_FILE": {},
		// Headers for tracing and attribution.
		"ARM_PARTNER_ID ARM_DISABLE_TERRAFORM_PARTNER_ID ARM_CORRELATION_REQUEST_ID ARM_DISABLE_CORRELATION_REQUEST_ID": {},
		"AZURE_HTTP_USER_AGENT": {},
		// The provider registers nothing, and has no storage resources.
		"ARM_RESOURCE_PROVIDER_REGISTRATIONS ARM_SKIP_PROVIDER_REGISTRATION ARM_STORAGE_USE_AZUREAD": {},
		// azurerm's own validation and schema.
		"ARM_PROVIDER_ENHANCED_VALIDATION ARM_PROVIDER_ENHANCED_VALIDATION_LOCATIONS": {},
		"ARM_PROVIDER_ENHANCED_VALIDATION_RESOURCE_PROVIDERS ARM_FIVEPOINTZERO_BETA":  {},
	} {
		t.Run(variables, func(t *testing.T) {
			for _, variable := range slices.Concat([]string{"ARM_USE_CLI=false"}, strings.Fields(variables)) {
				name, given, found := strings.Cut(variable, "=")
				if !found {
					given = value
				}
				t.Setenv(name, given)
			}
			if diff := cmp.Diff(want, settingsModel{}.resolve(), cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestASwitchThatIsNeitherTrueNorFalseIsRefused(t *testing.T) {
	for _, variable := range []string{"ARM_USE_CLI", "ARM_USE_MSI", "ARM_USE_OIDC", "ARM_USE_AKS_WORKLOAD_IDENTITY"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "no")
			if _, err := azure.NewConnection(settingsModel{}.resolve()).Subscription(); err == nil || !strings.Contains(err.Error(), variable+` is "no"`) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAnEmptyListOfAuxiliaryTenantsLeavesThemToTheVariable(t *testing.T) {
	t.Setenv("ARM_AUXILIARY_TENANT_IDS", "a")
	settings := settingsModel{AuxiliaryTenantIDs: types.ListValueMust(types.StringType, nil)}.resolve()
	if !slices.Equal(settings.AuxiliaryTenantIDs, []string{"a"}) {
		t.Errorf("got %q", settings.AuxiliaryTenantIDs)
	}
}
