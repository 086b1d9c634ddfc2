package azuresim

import (
	"net/http"
	"strings"
)

// cloudMetadata describes the simulator as a custom cloud.
func cloudMetadata(r *http.Request) *reply {
	base := baseURL(r)
	cloud := map[string]any{
		"name":                     "Sandbox",
		"resourceManager":          base + "/",
		"microsoftGraphResourceId": base + "/graph/",
		"authentication": map[string]any{
			"loginEndpoint": base, "audiences": []string{base + "/"}, "tenant": "common", "identityProvider": "AAD",
		},
		"suffixes": map[string]string{"keyVaultDns": "vault.invalid", "storage": "storage.invalid"},
	}
	// These versions list every cloud; later ones give the host's own.
	if version := r.URL.Query().Get("api-version"); version == "2019-05-01" || version == "2020-06-01" {
		return respond(http.StatusOK, []any{cloud})
	}
	return respond(http.StatusOK, cloud)
}

func openIDConfiguration(r *http.Request) *reply {
	if refusal := checkTenant(r); refusal != nil {
		return refusal
	}
	authority := baseURL(r) + "/" + strings.ToLower(r.PathValue("tenant"))
	return respond(http.StatusOK, map[string]string{
		"issuer":                 authority + "/v2.0",
		"authorization_endpoint": authority + "/oauth2/v2.0/authorize",
		"token_endpoint":         authority + "/oauth2/v2.0/token",
	})
}

func checkTenant(r *http.Request) *reply {
	if tenant := r.PathValue("tenant"); !strings.EqualFold(tenant, TenantID) && !strings.EqualFold(tenant, AuxiliaryTenantID) {
		return entraError(http.StatusBadRequest, "invalid_tenant", 90002,
			"Tenant '%s' not found. Check to make sure you have the correct tenant ID and are signing into the correct cloud.", tenant)
	}
	return nil
}
