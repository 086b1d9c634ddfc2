package aso

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/retry"
)

// Kinds lists each of the operator's kinds that the cluster serves, at one of its versions.
func Kinds(client *kube.Client, repeat retry.Func) ([]kube.Kind, error) {
	var versions []schema.GroupVersion
	if err := repeat(func(ctx context.Context) (err error) {
		versions, err = client.GroupVersions(ctx)
		return err
	}); err != nil {
		return nil, err
	}
	var kinds []kube.Kind
	for _, version := range versions {
		if !strings.HasSuffix(version.Group, ".azure.com") {
			continue
		}
		var served []kube.Kind
		if err := repeat(func(ctx context.Context) (err error) {
			served, err = client.NamespacedKinds(ctx, version)
			if _, removed := errors.AsType[*kube.MissingCRDError](err); removed {
				return nil
			}
			return err
		}); err != nil {
			return nil, err
		}
		for _, kind := range served {
			if !slices.ContainsFunc(kinds, func(seen kube.Kind) bool { return seen.Resource.GroupResource() == kind.Resource.GroupResource() }) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds, nil
}
