package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"terraform-provider-reconcile/internal/transport"
)

// signer holds what it takes to sign in, once the settings have been read and checked.
type signer struct {
	settings    Settings
	credentials gophercloud.AuthOptions
	identityURL string
	http        http.Client
	userAgent   string
}

// session is one token, and what Keystone said with it.
type session struct {
	client     *gophercloud.ProviderClient
	networkURL string
	project    string
	region     string
}

func (c *Connection) newSigner() (*signer, error) {
	settings, err := c.options.Settings.resolve()
	if err != nil {
		return nil, err
	}
	c.options.Secrets.Add(settings.Password, settings.Token, settings.ApplicationCredentialSecret)
	if strings.Contains(settings.ClientKey, "PRIVATE KEY") {
		c.options.Secrets.Add(settings.ClientKey)
	}
	identityURL, urlErr := settings.identityURL()
	credentials, credentialsErr := settings.credentials()
	tlsConfig, tlsErr := settings.tlsConfig()
	if err := cmp.Or(urlErr, credentialsErr, tlsErr); err != nil {
		return nil, err
	}
	return &signer{
		settings: settings, credentials: credentials, identityURL: identityURL, userAgent: c.options.UserAgent,
		http: http.Client{
			Transport: transport.Watch(transport.New(tlsConfig)),
			// A redirect would carry the password elsewhere, or turn a write into a read that succeeds.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// grant is Keystone's answer to a new token and to a check of one.
type grant interface {
	ExtractTokenID() (string, error)
	ExtractProject() (*tokens.Project, error)
	ExtractServiceCatalog() (*tokens.ServiceCatalog, error)
}

func (s *signer) signIn(ctx context.Context, keystone *service) (*session, error) {
	client := &gophercloud.ProviderClient{HTTPClient: s.http}
	client.UserAgent.Prepend(s.userAgent)
	identity := &gophercloud.ServiceClient{ProviderClient: client, Endpoint: s.identityURL}

	var granted grant
	began := time.Now()
	if token := s.credentials.TokenID; token != "" && s.settings.Project.unset() {
		client.SetToken(token)
		granted = tokens.Get(ctx, identity, token)
	} else {
		granted = tokens.Create(ctx, identity, &s.credentials)
	}
	token, tokenErr := granted.ExtractTokenID()
	project, projectErr := granted.ExtractProject()
	catalog, catalogErr := granted.ExtractServiceCatalog()
	if err := cmp.Or(tokenErr, projectErr, catalogErr); err != nil {
		return nil, s.explain(keystone.classify(began, err))
	}
	if token == "" {
		return nil, keystone.garbled(began, errors.New("it holds no token"))
	}
	keystone.host.Answered()
	if project == nil {
		return nil, missing("project", "project_name", "OS_PROJECT_NAME")
	}
	if err := s.settings.checkProject(project); err != nil {
		return nil, err
	}
	client.SetToken(token)

	endpoint, region, err := s.settings.networkEndpoint(ctx, catalog)
	if err != nil {
		return nil, err
	}
	networkURL, err := versioned(endpoint, "v2.0")
	if err != nil {
		return nil, fmt.Errorf("the network endpoint %w", err)
	}
	return &session{client: client, networkURL: networkURL, project: project.ID, region: region}, nil
}

func (s *signer) explain(err error) error {
	if _, unanswered := errors.AsType[*transport.Failure](err); unanswered {
		return fmt.Errorf("cannot sign in at auth_url (OS_AUTH_URL): %w", err)
	}
	if !HasStatus(err, http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound) {
		return err
	}
	advice := "check user_name, password, project_name and their domains (OS_USERNAME, OS_PASSWORD, OS_PROJECT_NAME)"
	switch s.settings.method() {
	case byToken:
		advice = "token (OS_TOKEN) is wrong, has expired or is not valid for the project, and a token cannot be renewed"
	case byApplicationCredential:
		advice = "check application_credential_id and application_credential_secret (OS_APPLICATION_CREDENTIAL_ID, " +
			"OS_APPLICATION_CREDENTIAL_SECRET), and that the credential has not expired"
	}
	return fmt.Errorf("cannot sign in at %s: %w; %s", s.identityURL, err, advice)
}

// checkProject refuses an application credential of another project than the settings name. No project can be
// asked for with one, so Keystone cannot refuse that itself.
func (s Settings) checkProject(granted *tokens.Project) error {
	is := func(wanted Named, id, name string) bool {
		return wanted.ID == id || wanted.ID == "" && (wanted.Name == "" || strings.EqualFold(wanted.Name, name))
	}
	if s.method() != byApplicationCredential || s.Project.unset() ||
		is(s.Project, granted.ID, granted.Name) && (s.Project.ID != "" || is(s.ProjectDomain, granted.Domain.ID, granted.Domain.Name)) {
		return nil
	}
	return fmt.Errorf("the application credential belongs to project %q (%s) in domain %q, and the settings name another, %q: "+
		"remove project_name and project_id (OS_PROJECT_NAME, OS_PROJECT_ID), or use a credential of that project",
		granted.Name, granted.ID, granted.Domain.Name, cmp.Or(s.Project.ID, s.Project.Name))
}

// networkEndpoint finds Neutron in the catalog. gophercloud would take the first of several regions, so the
// region is chosen here, and only if there is one.
func (s Settings) networkEndpoint(ctx context.Context, catalog *tokens.ServiceCatalog) (endpoint, region string, err error) {
	wanted := strings.TrimSuffix(strings.ToLower(cmp.Or(s.Interface, "public")), "url")
	serviceType := cmp.Or(s.serviceType, "network")
	var offered, regions []string
	for _, entry := range catalog.Entries {
		if entry.Type != serviceType || s.serviceName != "" && entry.Name != s.serviceName {
			continue
		}
		for _, endpoint := range entry.Endpoints {
			region := cmp.Or(endpoint.RegionID, endpoint.Region)
			offered = append(offered, endpoint.Interface+" in "+region)
			if endpoint.Interface == wanted && !slices.Contains(regions, region) {
				regions = append(regions, region)
			}
		}
	}
	if region = s.Region; region == "" && len(regions) == 1 {
		region = regions[0]
	}
	if s.NetworkEndpoint != "" {
		return s.NetworkEndpoint, region, nil
	}
	if len(offered) == 0 {
		return "", "", fmt.Errorf("the catalog has no service of type %q and name %q: check network_service_type and "+
			"network_service_name, or set network_endpoint", serviceType, cmp.Or(s.serviceName, "*"))
	}
	// With no version to look for, the lookup makes no request.
	endpoint, err = openstack.V3Endpoint(ctx, nil, catalog, gophercloud.EndpointOpts{
		Type: serviceType, Name: s.serviceName, Region: region, Availability: gophercloud.Availability(wanted),
	})
	if err != nil || region == "" && len(regions) > 1 {
		slices.Sort(offered)
		return "", "", fmt.Errorf("region (OS_REGION_NAME) %q and endpoint_type (OS_INTERFACE) %q must choose "+
			"one of the catalog's network endpoints, which are %q", s.Region, wanted, offered)
	}
	return endpoint, region, nil
}
