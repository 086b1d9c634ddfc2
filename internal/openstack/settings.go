package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
)

// Settings is what one source says of a cloud: the provider's block, an entry of clouds.yaml, or
// the environment. Each source fills in only what those before it leave out.
type Settings struct {
	// Cloud names an entry of clouds.yaml.
	Cloud string

	AuthURL         string
	Region          string
	Interface       string
	NetworkEndpoint string

	User, UserDomain       Named
	Project, ProjectDomain Named

	Password                    string
	Token                       string
	ApplicationCredential       Named
	ApplicationCredentialSecret string

	// CACert, ClientCert and ClientKey are each a path or PEM text.
	CACert, ClientCert, ClientKey string
	Insecure                      *bool

	// authType is the sign-in method, where the source names one.
	authType string
}

// Named is something that Keystone finds by ID or by name. One source gives the pair, so that an ID
// left in the environment cannot override a name in the configuration.
type Named struct{ ID, Name string }

func (n Named) unset() bool { return n == Named{} }

// The sign-in methods, as auth_type names them.
const (
	byPassword              = "password"
	byToken                 = "token"
	byApplicationCredential = "applicationcredential"
)

// resolve completes the provider's arguments from clouds.yaml and the environment.
func (s Settings) resolve() (Settings, error) {
	environment := fromEnvironment()
	// As in the openstack command, these two variables choose within a cloud's entry.
	s.Region, s.Interface = cmp.Or(s.Region, environment.Region), cmp.Or(s.Interface, environment.Interface)
	if name := cmp.Or(s.Cloud, environment.Cloud); name != "" {
		entry, err := fromCloudsFile(name)
		if err != nil {
			return s, err
		}
		s = s.over(entry)
	}
	return s.over(environment), nil
}

func (s Settings) over(next Settings) Settings {
	return Settings{
		AuthURL:                     cmp.Or(s.AuthURL, next.AuthURL),
		Region:                      cmp.Or(s.Region, next.Region),
		Interface:                   cmp.Or(s.Interface, next.Interface),
		NetworkEndpoint:             cmp.Or(s.NetworkEndpoint, next.NetworkEndpoint),
		User:                        cmp.Or(s.User, next.User),
		UserDomain:                  cmp.Or(s.UserDomain, next.UserDomain),
		Project:                     cmp.Or(s.Project, next.Project),
		ProjectDomain:               cmp.Or(s.ProjectDomain, next.ProjectDomain),
		Password:                    cmp.Or(s.Password, next.Password),
		Token:                       cmp.Or(s.Token, next.Token),
		ApplicationCredential:       cmp.Or(s.ApplicationCredential, next.ApplicationCredential),
		ApplicationCredentialSecret: cmp.Or(s.ApplicationCredentialSecret, next.ApplicationCredentialSecret),
		CACert:                      cmp.Or(s.CACert, next.CACert),
		ClientCert:                  cmp.Or(s.ClientCert, next.ClientCert),
		ClientKey:                   cmp.Or(s.ClientKey, next.ClientKey),
		Insecure:                    cmp.Or(s.Insecure, next.Insecure),
		authType:                    cmp.Or(s.authType, s.method(), next.authType, next.method()),
	}
}

// method is how this source would sign in, or empty if it does not say.
func (s Settings) method() string {
	switch {
	case s.authType != "":
		return strings.TrimPrefix(strings.ToLower(s.authType), "v3")
	case !s.ApplicationCredential.unset() || s.ApplicationCredentialSecret != "":
		return byApplicationCredential
	case s.Password != "":
		return byPassword
	case s.Token != "":
		return byToken
	default:
		return ""
	}
}

func fromEnvironment() Settings {
	get := func(names ...string) (value string) {
		for _, name := range names {
			value = cmp.Or(value, os.Getenv("OS_"+name))
		}
		return value
	}
	named := func(prefix string) Named { return Named{ID: get(prefix + "_ID"), Name: get(prefix + "_NAME")} }
	domain := cmp.Or(named("DOMAIN"), Named{ID: get("DEFAULT_DOMAIN")})
	s := Settings{
		Cloud:                       get("CLOUD"),
		AuthURL:                     get("AUTH_URL"),
		Region:                      get("REGION_NAME"),
		Interface:                   get("INTERFACE", "ENDPOINT_TYPE"),
		NetworkEndpoint:             get("NETWORK_ENDPOINT_OVERRIDE"),
		User:                        Named{ID: get("USER_ID"), Name: get("USERNAME")},
		UserDomain:                  cmp.Or(named("USER_DOMAIN"), domain),
		Project:                     cmp.Or(named("PROJECT"), named("TENANT")),
		ProjectDomain:               cmp.Or(named("PROJECT_DOMAIN"), domain),
		Password:                    get("PASSWORD"),
		Token:                       get("TOKEN", "AUTH_TOKEN"),
		ApplicationCredential:       named("APPLICATION_CREDENTIAL"),
		ApplicationCredentialSecret: get("APPLICATION_CREDENTIAL_SECRET"),
		CACert:                      get("CACERT"),
		ClientCert:                  get("CERT"),
		ClientKey:                   get("KEY"),
		authType:                    get("AUTH_TYPE"),
	}
	if insecure, err := strconv.ParseBool(get("INSECURE")); err == nil {
		s.Insecure = &insecure
	}
	return s
}

func missing(what, argument, variable string) error {
	return fmt.Errorf("OpenStack has no %s: set %s in the provider's openstack block, or %s, "+
		"or name an entry of clouds.yaml that has it with cloud or OS_CLOUD", what, argument, variable)
}

// identityURL is the root of Keystone's v3 API.
func (s Settings) identityURL() (string, error) {
	if s.AuthURL == "" {
		return "", missing("address", "auth_url", "OS_AUTH_URL")
	}
	address, err := versioned(s.AuthURL, "v3")
	if err != nil {
		return "", fmt.Errorf("auth_url (OS_AUTH_URL) %w", err)
	}
	return address, nil
}

// versioned returns an endpoint that ends in the API version, which it may or may not have had.
func versioned(endpoint, version string) (string, error) {
	endpoint = strings.TrimRight(strings.TrimSpace(endpoint), "/")
	if parsed, err := url.Parse(endpoint); err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return "", fmt.Errorf("must be a URL such as https://cloud.example/%s, and is %q", version, endpoint)
	}
	return strings.TrimSuffix(endpoint, "/"+version) + "/" + version + "/", nil
}

// credentials returns the request that signs in. Keystone refuses one that says more than it needs.
func (s Settings) credentials() (gophercloud.AuthOptions, error) {
	options := gophercloud.AuthOptions{Scope: s.scope()}
	switch method := s.method(); method {
	case byApplicationCredential:
		options.ApplicationCredentialSecret = s.ApplicationCredentialSecret
		switch {
		case s.ApplicationCredential.unset():
			return options, missing("application credential", "application_credential_id", "OS_APPLICATION_CREDENTIAL_ID")
		case s.ApplicationCredentialSecret == "":
			return options, missing("secret for its application credential", "application_credential_secret", "OS_APPLICATION_CREDENTIAL_SECRET")
		case s.ApplicationCredential.ID != "":
			options.ApplicationCredentialID = s.ApplicationCredential.ID
			return options, nil
		}
		options.ApplicationCredentialName = s.ApplicationCredential.Name
	case byToken:
		if options.TokenID = strings.TrimSpace(s.Token); options.TokenID == "" {
			return options, missing("token", "token", "OS_TOKEN")
		}
		return options, nil
	case byPassword, "":
		if options.Password = s.Password; s.Password == "" {
			return options, missing("password, application credential or token", "password", "OS_PASSWORD")
		}
	default:
		return options, errors.New("auth_type (OS_AUTH_TYPE) is " + strconv.Quote(s.authType) +
			", which the provider cannot use: give it an application credential, or a token from `openstack token issue`")
	}

	switch {
	case s.User.unset():
		return options, missing("user", "user_name", "OS_USERNAME")
	case s.User.ID != "":
		options.UserID = s.User.ID
	default:
		options.Username = s.User.Name
		options.DomainID, options.DomainName = domainOf(s.UserDomain, s.ProjectDomain)
	}
	return options, nil
}

func (s Settings) scope() *gophercloud.AuthScope {
	if s.Project.ID != "" || s.Project.unset() {
		return &gophercloud.AuthScope{ProjectID: s.Project.ID}
	}
	scope := &gophercloud.AuthScope{ProjectName: s.Project.Name}
	scope.DomainID, scope.DomainName = domainOf(s.ProjectDomain, s.UserDomain)
	return scope
}

// domainOf returns either an ID or a name.
func domainOf(own, other Named) (id, name string) {
	domain := cmp.Or(own, other, Named{ID: "default"})
	if domain.ID != "" {
		return domain.ID, ""
	}
	return "", domain.Name
}
