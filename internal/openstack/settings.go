package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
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
	// serviceType and serviceName choose Neutron among the catalog's services.
	serviceType, serviceName string
	// otherScope names a setting that asks for a trust or the system in place of a project.
	otherScope string
	// unknownProfile is a profile that the entry names and clouds-public.yaml lacks.
	unknownProfile string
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
	variables := environmentKeys()
	// As in the openstack command, these two variables choose within a cloud's entry.
	region, endpointType := cmp.Or(s.Region, variables.first("region_name")), variables.first("endpoint_type", "interface")
	if name := cmp.Or(s.Cloud, variables.first("cloud")); name != "" {
		entry, err := fromCloudsFile(name, region, endpointType)
		if err != nil {
			return s, err
		}
		s.Region = entry.Region
		if s = s.over(entry); s.AuthURL == "" && entry.unknownProfile != "" {
			return s, fmt.Errorf("cloud %q has the profile %q, which is not in clouds-public.yaml, and the provider has no built-in "+
				"profiles: add it there, or give the cloud an auth_url", name, entry.unknownProfile)
		}
	}
	variables.values["region_name"] = cmp.Or(s.Region, region)
	environment, err := variables.settings()
	if s = s.over(environment); s.otherScope != "" {
		return s, fmt.Errorf("%s is set, and the provider can only sign in to a project: unset it, "+
			"or use a token from `openstack token issue`", s.otherScope)
	}
	return s, err
}

func (s Settings) over(next Settings) Settings {
	// An application credential belongs to one project, so it chooses the project too.
	if !s.Project.unset() || s.method() == byApplicationCredential && !s.ApplicationCredential.unset() {
		next.Project, next.otherScope = Named{}, ""
	}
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
		serviceType:                 cmp.Or(s.serviceType, next.serviceType),
		serviceName:                 cmp.Or(s.serviceName, next.serviceName),
		otherScope:                  cmp.Or(s.otherScope, next.otherScope),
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

func (s Settings) methodIsSupported() bool {
	return slices.Contains([]string{"", byPassword, byToken, byApplicationCredential}, s.method())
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
