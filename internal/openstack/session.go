package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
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
		return nil, s.explain(keystone.classify(err))
	}
	if token == "" {
		return nil, keystone.garbled(errors.New("it holds no token"))
	}
	keystone.prove()
	if project == nil {
		return nil, missing("project", "project_name", "OS_PROJECT_NAME")
	}
	client.SetToken(token)

	endpoint, err := s.settings.networkEndpoint(catalog)
	if err != nil {
		return nil, err
	}
	networkURL, err := versioned(endpoint.URL, "v2.0")
	if err != nil {
		return nil, fmt.Errorf("the network endpoint %w", err)
	}
	return &session{client: client, networkURL: networkURL, project: project.ID, region: regionOf(endpoint)}, nil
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

// networkEndpoint finds Neutron in the catalog. It never guesses between regions.
func (s Settings) networkEndpoint(catalog *tokens.ServiceCatalog) (tokens.Endpoint, error) {
	wanted := strings.TrimSuffix(strings.ToLower(cmp.Or(s.Interface, "public")), "url")
	var offered []string
	var matches []tokens.Endpoint
	for _, entry := range catalog.Entries {
		if entry.Type != "network" {
			continue
		}
		for _, endpoint := range entry.Endpoints {
			offered = append(offered, endpoint.Interface+" in "+regionOf(endpoint))
			if endpoint.Interface == wanted && (s.Region == "" || s.Region == endpoint.Region || s.Region == endpoint.RegionID) {
				matches = append(matches, endpoint)
			}
		}
	}
	found := len(matches) > 0 && !slices.ContainsFunc(matches, func(e tokens.Endpoint) bool { return regionOf(e) != regionOf(matches[0]) })
	switch {
	case found:
		matches[0].URL = cmp.Or(s.NetworkEndpoint, matches[0].URL)
		return matches[0], nil
	case s.NetworkEndpoint != "":
		return tokens.Endpoint{URL: s.NetworkEndpoint, Region: s.Region}, nil
	}
	slices.Sort(offered)
	return tokens.Endpoint{}, fmt.Errorf("region (OS_REGION_NAME) %q and endpoint_type (OS_INTERFACE) %q must choose "+
		"one of the catalog's network endpoints, which are %q", s.Region, wanted, offered)
}

func regionOf(endpoint tokens.Endpoint) string { return cmp.Or(endpoint.RegionID, endpoint.Region) }
