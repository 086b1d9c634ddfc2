package dns

import (
	"cmp"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/provider/adapter"
)

type settingsModel struct {
	SubscriptionID            types.String `tfsdk:"subscription_id"`
	TenantID                  types.String `tfsdk:"tenant_id"`
	AuxiliaryTenantIDs        types.List   `tfsdk:"auxiliary_tenant_ids"`
	ClientID                  types.String `tfsdk:"client_id"`
	ClientIDFilePath          types.String `tfsdk:"client_id_file_path"`
	ClientSecret              types.String `tfsdk:"client_secret"`
	ClientSecretFilePath      types.String `tfsdk:"client_secret_file_path"`
	ClientCertificate         types.String `tfsdk:"client_certificate"`
	ClientCertificatePath     types.String `tfsdk:"client_certificate_path"`
	ClientCertificatePassword types.String `tfsdk:"client_certificate_password"`
	UseOIDC                   types.Bool   `tfsdk:"use_oidc"`
	OIDCToken                 types.String `tfsdk:"oidc_token"`
	OIDCTokenFilePath         types.String `tfsdk:"oidc_token_file_path"`
	OIDCRequestURL            types.String `tfsdk:"oidc_request_url"`
	OIDCRequestToken          types.String `tfsdk:"oidc_request_token"`
	ServiceConnectionID       types.String `tfsdk:"ado_pipeline_service_connection_id"`
	UseWorkloadIdentity       types.Bool   `tfsdk:"use_aks_workload_identity"`
	UseMSI                    types.Bool   `tfsdk:"use_msi"`
	MSIEndpoint               types.String `tfsdk:"msi_endpoint"`
	MSIAPIVersion             types.String `tfsdk:"msi_api_version"`
	UseCLI                    types.Bool   `tfsdk:"use_cli"`
	Environment               types.String `tfsdk:"environment"`
	MetadataHost              types.String `tfsdk:"metadata_host"`
	CAFile                    types.String `tfsdk:"ca_file"`
	DefaultTags               types.Map    `tfsdk:"default_tags"`
}

// variables lists the environment variables that stand in for an argument, where they are not just
// ARM_ and its name.
var variables = map[string][]string{
	"metadata_host":                      {"ARM_METADATA_HOSTNAME"},
	"oidc_request_url":                   {"ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"},
	"oidc_request_token":                 {"ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"},
	"ado_pipeline_service_connection_id": {"ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID", "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID"},
}

func variablesOf(argument string) []string {
	if names, ok := variables[argument]; ok {
		return names
	}
	return []string{"ARM_" + strings.ToUpper(argument)}
}

func (m settingsModel) resolve() azure.Settings {
	text := func(value types.String, name string) string { return adapter.Setting(value, variablesOf(name)...) }
	var invalid error
	on := func(value types.Bool, name string, fallback bool) bool {
		on, err := adapter.Toggle(os.Getenv, value, variablesOf(name)[0], fallback)
		invalid = cmp.Or(invalid, err)
		return on
	}
	s := azure.Settings{
		SubscriptionID:            text(m.SubscriptionID, "subscription_id"),
		TenantID:                  text(m.TenantID, "tenant_id"),
		ClientID:                  text(m.ClientID, "client_id"),
		ClientIDFilePath:          text(m.ClientIDFilePath, "client_id_file_path"),
		ClientSecret:              text(m.ClientSecret, "client_secret"),
		ClientSecretFilePath:      text(m.ClientSecretFilePath, "client_secret_file_path"),
		ClientCertificate:         text(m.ClientCertificate, "client_certificate"),
		ClientCertificatePath:     text(m.ClientCertificatePath, "client_certificate_path"),
		ClientCertificatePassword: text(m.ClientCertificatePassword, "client_certificate_password"),
		UseOIDC:                   on(m.UseOIDC, "use_oidc", false),
		OIDCToken:                 text(m.OIDCToken, "oidc_token"),
		OIDCTokenFilePath:         text(m.OIDCTokenFilePath, "oidc_token_file_path"),
		OIDCRequestURL:            text(m.OIDCRequestURL, "oidc_request_url"),
		OIDCRequestToken:          text(m.OIDCRequestToken, "oidc_request_token"),
		ServiceConnectionID:       text(m.ServiceConnectionID, "ado_pipeline_service_connection_id"),
		UseMSI:                    on(m.UseMSI, "use_msi", false),
		MSIEndpoint:               text(m.MSIEndpoint, "msi_endpoint"),
		MSIAPIVersion:             text(m.MSIAPIVersion, "msi_api_version"),
		UseCLI:                    on(m.UseCLI, "use_cli", true),
		Environment:               text(m.Environment, "environment"),
		MetadataHost:              text(m.MetadataHost, "metadata_host"),
		CAFile:                    text(m.CAFile, "ca_file"),
	}
	if on(m.UseWorkloadIdentity, "use_aks_workload_identity", false) {
		s.UseOIDC, s.OIDCTokenIsRenewed = true, s.OIDCTokenFilePath == ""
		s.TenantID = adapter.Setting(types.StringValue(s.TenantID), "AZURE_TENANT_ID")
		s.ClientID = adapter.Setting(types.StringValue(s.ClientID), "AZURE_CLIENT_ID")
		s.OIDCTokenFilePath = adapter.Setting(types.StringValue(s.OIDCTokenFilePath), "AZURE_FEDERATED_TOKEN_FILE")
	}
	s.AuxiliaryTenantIDs, s.Invalid = m.auxiliaryTenants()
	s.Invalid = cmp.Or(s.Invalid, invalid)
	return s
}

func (m settingsModel) auxiliaryTenants() (tenants []string, err error) {
	for _, element := range m.AuxiliaryTenantIDs.Elements() {
		tenant, _ := element.(types.String)
		if tenant.IsUnknown() {
			return nil, engine.ErrSettingsUnknown
		}
		tenants = append(tenants, tenant.ValueString())
	}
	if len(tenants) == 0 {
		// azurerm separates them with semicolons.
		tenants = strings.FieldsFunc(os.Getenv("ARM_AUXILIARY_TENANT_IDS"), func(c rune) bool { return strings.ContainsRune(";, ", c) })
	}
	return tenants, nil
}

func settingsBlock() schema.SingleNestedBlock {
	attributes := map[string]schema.Attribute{
		"default_tags": schema.MapAttribute{
			MarkdownDescription: "Tags for every zone and link. A resource's own `tags` win. Record sets do not get them.",
			ElementType:         types.StringType, Optional: true, Validators: []validator.Map{tagRules{}},
		},
		"auxiliary_tenant_ids": schema.ListAttribute{
			MarkdownDescription: "Up to three more tenants to sign in to, for links to their virtual networks. " +
				"Defaults to `ARM_AUXILIARY_TENANT_IDS`, separated by semicolons.",
			ElementType: types.StringType, Optional: true,
			Validators: []validator.List{
				listvalidator.SizeAtMost(azure.MaxAuxiliaryTenants), listvalidator.NoNullValues(),
				listvalidator.ValueStringsAre(stringvalidator.LengthAtLeast(1)),
			},
		},
	}
	describe := func(name, description string) string {
		return description + " Defaults to `" + strings.Join(variablesOf(name), "`, then `") + "`."
	}
	text := func(name, description string, validators ...validator.String) {
		attributes[name] = schema.StringAttribute{MarkdownDescription: describe(name, description), Optional: true, Validators: validators}
	}
	secret := func(name, description string) {
		attributes[name] = schema.StringAttribute{MarkdownDescription: describe(name, description), Optional: true, Sensitive: true}
	}
	toggle := func(name, description string) {
		attributes[name] = schema.BoolAttribute{MarkdownDescription: describe(name, description), Optional: true}
	}

	text("subscription_id", "The subscription of zones that do not name their own. Links and record sets go by their `zone_id`.")
	text("tenant_id", "The Microsoft Entra tenant to sign in to. The Azure CLI goes by `subscription_id` where that is set.")
	text("client_id", "The application to sign in as, or a user-assigned managed identity.")
	text("client_id_file_path", "A file that holds `client_id`.")
	secret("client_secret", "The application's secret.")
	text("client_secret_file_path", "A file that holds `client_secret`.")
	secret("client_certificate", "The application's certificate and key, as PKCS #12 or PEM, in base64.")
	text("client_certificate_path", "A PKCS #12 or PEM file that holds the application's certificate and key.")
	secret("client_certificate_password", "The password of a PKCS #12 certificate.")
	toggle("use_oidc", "Signs in with a federated OIDC token.")
	secret("oidc_token", "The OIDC token.")
	text("oidc_token_file_path", "A file that holds `oidc_token`. It is read again at each sign-in.")
	text("oidc_request_url", "Where GitHub Actions or Azure Pipelines hands out OIDC tokens.")
	secret("oidc_request_token", "The bearer token for `oidc_request_url`.")
	text("ado_pipeline_service_connection_id", "The service connection whose OIDC token Azure Pipelines is asked for.")
	toggle("use_aks_workload_identity", "Signs in with the tenant, client and token file that AKS gives a pod in its `AZURE_*` variables.")
	toggle("use_msi", "Signs in with a managed identity. No metadata address is contacted unless this is on.")
	text("msi_endpoint", "The URL that hands out the managed identity's tokens, if not the platform's own.")
	text("msi_api_version", "The API version that `msi_endpoint` is asked with. It is `2018-02-01` unless set.")
	toggle("use_cli", "Signs in through the Azure CLI when no other credential is set. On unless turned off.")
	text("environment", "The cloud: `"+strings.Join(azure.Environments(), "`, `")+"`. It is `public` unless set.",
		stringvalidator.OneOfCaseInsensitive(azure.Environments()...))
	text("metadata_host", "The host that describes a custom cloud at `/metadata/endpoints`. It overrides `environment`.")
	text("ca_file", "A PEM file of certificate authorities to trust beside the system's.")

	return schema.SingleNestedBlock{
		MarkdownDescription: "How to reach Azure, with the names and variables that azurerm uses. Only private DNS resources need it.",
		Attributes:          attributes,
	}
}
