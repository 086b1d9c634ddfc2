package kube

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/mark"
)

// GroupVersions lists what the cluster serves, with each group's versions in its order of preference.
func (c *Client) GroupVersions(ctx context.Context) ([]schema.GroupVersion, error) {
	served, err := remember(ctx, &c.fixed, "groups", func() (metav1.APIGroupList, error) { return discover[metav1.APIGroupList](ctx, c, Kind{}) })
	var all []schema.GroupVersion
	for _, group := range served.Groups {
		for _, version := range group.Versions {
			all = append(all, schema.GroupVersion{Group: group.Name, Version: version.Version})
		}
	}
	return all, err
}

// NamespacedKinds lists the kinds of one version of a group that live in namespaces and can be listed.
func (c *Client) NamespacedKinds(ctx context.Context, version schema.GroupVersion) ([]Kind, error) {
	served, err := remember(ctx, &c.fixed, "kinds of "+version.String(), func() (metav1.APIResourceList, error) {
		return discover[metav1.APIResourceList](ctx, c, Kind{Resource: version.WithResource("")}, version.Group, version.Version)
	})
	var kinds []Kind
	for _, resource := range served.APIResources {
		if resource.Namespaced && !strings.Contains(resource.Name, "/") && slices.Contains(resource.Verbs, "list") {
			kinds = append(kinds, Kind{Resource: version.WithResource(resource.Name), Name: resource.Kind})
		}
	}
	return kinds, err
}

// AnyMarked reports whether some of the objects may bear a marker, and reads one at most.
func (c *Client) AnyMarked(ctx context.Context, ref Ref) (bool, error) {
	resource, err := c.resource(ref)
	if err != nil {
		return false, err
	}
	page, err := resource.List(ctx, metav1.ListOptions{LabelSelector: mark.OwnerKey, Limit: 1})
	if err != nil {
		return false, explain(err, ref)
	}
	return len(page.Items) > 0 || page.GetContinue() != "", nil
}
