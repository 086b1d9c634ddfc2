package openstack_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/openstack"
)

// summary is all that decides where and as whom a connection writes, in the words of testdata/resolve.py.
func summary(s openstack.Settings) map[string]string {
	method, serviceType, serviceName := s.Private()
	named := func(n openstack.Named) string { return cmp.Or(n.ID, n.Name) }
	values := map[string]string{
		"method": method, "auth_url": s.AuthURL, "user": named(s.User), "user_domain": named(s.UserDomain),
		"project": named(s.Project), "project_domain": named(s.ProjectDomain), "password": s.Password, "token": s.Token,
		"credential": named(s.ApplicationCredential), "secret": s.ApplicationCredentialSecret,
		"region": s.Region, "interface": cmp.Or(s.Interface, "public"), "endpoint": s.NetworkEndpoint,
		"service_type": cmp.Or(serviceType, "network"), "service_name": serviceName,
		"verify": cmp.Or(s.CACert, "true"), "cert": strings.TrimSpace(s.ClientCert + " " + s.ClientKey),
	}
	if s.Insecure != nil && *s.Insecure {
		values["verify"] = "false"
	}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values
}

const (
	refused  = "refused"
	harmless = "harmless"
)

// peerKeys is every key and OS_ variable that openstacksdk 4.4 or the OpenStack provider 3.4 reads for Neutron, with
// what it chooses. Those that find the files, and profile, cloud and regions, are in the comparison with openstacksdk.
var peerKeys = map[string][]string{
	"auth_url":       {"auth_url"},
	"method":         {"auth_type", "auth_plugin"},
	"user":           {"user_id", "username", "user_name"},
	"user_domain":    {"user_domain_id", "user_domain_name", "domain_id", "domain_name", "default_domain", "default_domain_id", "default_domain_name"},
	"project":        {"project_id", "project_name", "tenant_id", "tenant_name"},
	"project_domain": {"project_domain_id", "project_domain_name", "domain_id", "domain_name", "default_domain", "default_domain_id", "default_domain_name"},
	"password":       {"password"},
	"token":          {"token", "auth_token"},
	"credential":     {"application_credential_id", "application_credential_name"},
	"secret":         {"application_credential_secret"},
	"region":         {"region_name", "network_region_name"},
	"interface":      {"interface", "endpoint_type", "network_interface", "network_endpoint_type"},
	"endpoint":       {"network_endpoint_override", "network_endpoint"},
	"service_type":   {"network_service_type"},
	"service_name":   {"network_service_name"},
	"verify":         {"cacert", "verify"},
	"cert":           {"cert", "key"},
	// insecure is refused here because the test's value is not a boolean.
	refused: {"trust_id", "system_scope", "insecure"},
	harmless: {
		// Versions: there is one of each API.
		"identity_api_version", "network_api_version", "network_default_microversion",
		// Timing, retries, logs and caches.
		"api_timeout", "timeout", "timing", "connect_retries", "status_code_retries", "rate_limit", "concurrency",
		"allow_reauth", "delayed_auth", "debug", "cache", "force_ipv4", "prefer_ipv6",
		// A name for the variables' own cloud.
		"cloud_name",
		// Other services. Signing in goes to auth_url, whatever the identity service's endpoint.
		"swauth", "secgroup_source", "compute_endpoint_override", "identity_endpoint_override", "identity_interface",
		// Only for an auth_type that is refused.
		"passcode", "auth_methods", "identity_provider", "protocol", "access_token", "endpoint",
	},
}

func TestEveryKeyOfOtherToolsIsObeyedRefusedOrHarmless(t *testing.T) {
	for chooses, keys := range peerKeys {
		for _, key := range keys {
			variable := "OS_" + strings.ToUpper(key)
			for name, s := range map[string]source{
				variable: {variables: []string{variable + "=chosen"}},
				key: {
					variables: []string{"OS_CLOUD=prod"},
					files:     map[string]string{"clouds.yaml": fmt.Sprintf("clouds: {prod: {%s: chosen}}", strings.ReplaceAll(key, "_", "-"))},
				},
			} {
				t.Run(name, func(t *testing.T) {
					s.setUp(t)
					settings, err := s.settings.Resolve()
					switch got := summary(settings); {
					case chooses == refused:
						wantError(t, err, name)
					case err != nil:
						t.Error(err)
					case chooses == harmless && !maps.Equal(got, summary(openstack.Settings{})), chooses != harmless && got[chooses] != "chosen":
						t.Errorf("got %v, and it is listed under %s", got, chooses)
					}
				})
			}
		}
	}
}

func isListed(key string) bool {
	return slices.Contains(slices.Concat(slices.Collect(maps.Values(peerKeys))...), key)
}
