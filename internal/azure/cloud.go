package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
)

var clouds = map[string]cloud.Configuration{
	"public":       cloud.AzurePublic,
	"usgovernment": cloud.AzureGovernment,
	"china":        cloud.AzureChina,
}

// Environments lists the clouds that are known by name.
func Environments() []string { return slices.Sorted(maps.Keys(clouds)) }

var subscriptionPattern = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

// CheckSubscription reports why id cannot be a subscription's.
func CheckSubscription(id string) error {
	if !subscriptionPattern.MatchString(id) {
		return fmt.Errorf("%q is not a subscription ID, which is a UUID", id)
	}
	return nil
}

func findCloud(ctx context.Context, settings Settings, w *wire) (cloud.Configuration, error) {
	if settings.MetadataHost != "" {
		found, err := discover(ctx, settings.MetadataHost, w)
		if err != nil {
			return found, unreached(err, "could not read the cloud's endpoints from metadata_host (ARM_METADATA_HOSTNAME)")
		}
		return found, nil
	}
	found, ok := clouds[strings.ToLower(cmp.Or(settings.Environment, "public"))]
	if !ok {
		return found, fmt.Errorf("environment (ARM_ENVIRONMENT) is %q: use one of %s, or set metadata_host",
			settings.Environment, strings.Join(Environments(), ", "))
	}
	return found, nil
}

func discover(ctx context.Context, host string, w *wire) (cloud.Configuration, error) {
	var found cloud.Configuration
	host = strings.TrimSuffix(strings.TrimPrefix(host, "https://"), "/")
	if strings.ContainsAny(host, "/?#@") {
		return found, fmt.Errorf("%q is not a host name with an optional port", host)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+host+"/metadata/endpoints?api-version=2022-09-01", nil)
	if err != nil {
		return found, err
	}
	body, err := w.fetch(request)
	if err != nil {
		return found, err
	}
	var metadata struct {
		ResourceManager string
		Authentication  struct {
			LoginEndpoint string
			Audiences     []string
		}
	}
	if err := json.Unmarshal(body, &metadata); err != nil {
		return found, err
	}
	manager, login := cmp.Or(metadata.ResourceManager, "https://"+host), metadata.Authentication.LoginEndpoint
	if !strings.HasPrefix(manager, "https://") || !strings.HasPrefix(login, "https://") {
		return found, errors.New("its answer does not give https addresses for the resource manager and for signing in")
	}
	audience := cmp.Or(append(metadata.Authentication.Audiences, manager)...)
	return cloud.Configuration{
		ActiveDirectoryAuthorityHost: login,
		Services:                     map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: {Endpoint: manager, Audience: audience}},
	}, nil
}
