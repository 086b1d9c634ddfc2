package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Resolve completes a kind of which only the group, version and name are known.
func (c *Client) Resolve(ctx context.Context, kind Kind) (Kind, error) {
	return remember(ctx, &c.fixed, "plural of "+kind.Name+" "+kind.Resource.String(), func() (Kind, error) {
		served, err := discover[metav1.APIResourceList](ctx, c, kind, kind.Resource.Group, kind.Resource.Version)
		if err != nil {
			return kind, err
		}
		for _, resource := range served.APIResources {
			if resource.Kind == kind.Name && !strings.Contains(resource.Name, "/") {
				kind.Resource.Resource = resource.Name
				return kind, nil
			}
		}
		return kind, missingCRD(kind)
	})
}

// Versions lists the versions of a kind's group. A kind need not be served at each.
func (c *Client) Versions(ctx context.Context, kind Kind) ([]string, error) {
	group, err := discover[metav1.APIGroup](ctx, c, kind, kind.Resource.Group)
	versions := make([]string, len(group.Versions))
	for i, version := range group.Versions {
		versions[i] = version.Version
	}
	return versions, err
}

// discover reads a page under /apis, which every signed-in user may do.
func discover[T any](ctx context.Context, c *Client, kind Kind, path ...string) (T, error) {
	var page T
	connection, err := c.connect()
	if err != nil {
		return page, err
	}
	body, err := connection.rest.Get().AbsPath("apis").Suffix(path...).DoRaw(ctx)
	if err != nil {
		return page, explain(err, kind.In(""))
	}
	if err := json.Unmarshal(body, &page); err != nil {
		return page, fmt.Errorf("reading the cluster's list of kinds: %w", err)
	}
	return page, nil
}
