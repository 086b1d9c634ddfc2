package openstack

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// keys is settings under openstacksdk's names, which are the same in clouds.yaml and, after OS_, in the environment.
type keys struct {
	values map[string]string
	// name words a key as the user wrote it.
	name func(key string) string
}

// authKeys may stand in an entry's auth, or beside it.
var authKeys = []string{
	"auth_url", "user_id", "username", "user_name", "password", "token", "auth_token",
	"application_credential_id", "application_credential_name", "application_credential_secret",
	"project_id", "project_name", "tenant_id", "tenant_name", "trust_id", "system_scope",
	"user_domain_id", "user_domain_name", "project_domain_id", "project_domain_name",
	"domain_id", "domain_name", "default_domain", "default_domain_id", "default_domain_name", "allow_reauth",
}

// cloudKeys stand beside auth.
var cloudKeys = []string{
	"auth_type", "auth_plugin", "interface", "endpoint_type", "verify", "insecure", "cacert", "cert", "key",
	"network_region_name", "network_interface", "network_endpoint_type", "network_endpoint_override", "network_endpoint",
	"network_service_type", "network_service_name",
}

func environmentKeys() keys {
	k := keys{values: map[string]string{}, name: func(key string) string { return "OS_" + strings.ToUpper(key) }}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OS_") {
			k.values[strings.ToLower(name[len("OS_"):])] = value
		}
	}
	return k
}

// first returns the value of the first key that is set.
func (k keys) first(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, k.values[name])
	}
	return value
}

func (k keys) settings() (Settings, error) {
	domain := func(whose string) Named {
		own := Named{k.first(whose+"_domain_id", "domain_id"), k.first(whose+"_domain_name", "domain_name")}
		return cmp.Or(own, Named{k.first("default_domain_id", "default_domain"), k.first("default_domain_name")})
	}
	s := Settings{
		AuthURL:                     k.first("auth_url"),
		Region:                      k.first("network_region_name", "region_name"),
		Interface:                   k.first("network_endpoint_type", "network_interface", "endpoint_type", "interface"),
		NetworkEndpoint:             k.first("network_endpoint_override", "network_endpoint"),
		User:                        Named{k.first("user_id"), k.first("username", "user_name")},
		UserDomain:                  domain("user"),
		Project:                     Named{k.first("project_id", "tenant_id"), k.first("project_name", "tenant_name")},
		ProjectDomain:               domain("project"),
		Password:                    k.first("password"),
		Token:                       k.first("token", "auth_token"),
		ApplicationCredential:       Named{k.first("application_credential_id"), k.first("application_credential_name")},
		ApplicationCredentialSecret: k.first("application_credential_secret"),
		CACert:                      k.first("cacert"),
		ClientCert:                  k.first("cert"),
		ClientKey:                   k.first("key"),
		authType:                    k.first("auth_type", "auth_plugin"),
		serviceType:                 k.first("network_service_type"),
		serviceName:                 k.first("network_service_name"),
	}
	if k.first("trust_id") != "" {
		s.otherScope = k.name("trust_id")
	} else if system, err := strconv.ParseBool(cmp.Or(k.first("system_scope"), "false")); system || err != nil {
		s.otherScope = k.name("system_scope")
	}
	err := k.readVerification(&s)
	for _, text := range []*string{&s.AuthURL, &s.NetworkEndpoint, &s.CACert, &s.ClientCert, &s.ClientKey} {
		err = cmp.Or(err, k.expand(text))
	}
	return s, err
}

// readVerification reads verify, which is a boolean or a CA file, and insecure. Either can turn the check off.
func (k keys) readVerification(s *Settings) error {
	if verify, err := strconv.ParseBool(k.first("verify")); err == nil {
		s.Insecure = new(!verify)
	} else {
		s.CACert = cmp.Or(s.CACert, k.first("verify"))
	}
	if text := k.first("insecure"); text != "" {
		insecure, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%s is %q, and must be true or false", k.name("insecure"), text)
		}
		if insecure || s.Insecure == nil {
			s.Insecure = &insecure
		}
	}
	return nil
}

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

// expand fills in a placeholder such as {region_name}.
func (k keys) expand(text *string) (err error) {
	*text = placeholder.ReplaceAllStringFunc(*text, func(found string) string {
		key := strings.Trim(found, "{}")
		if k.values[key] == "" {
			err = fmt.Errorf("%s stands in an address or a path, and %s is not set", found, k.name(key))
		}
		return k.values[key]
	})
	return err
}
