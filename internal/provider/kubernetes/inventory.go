package kubernetes

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/aso"
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/provider/inventory"
	"terraform-provider-reconcile/internal/retry"
)

// Inventory implements [inventory.Family].
func (f *family) Inventory() inventory.Backend {
	return inventory.Backend{
		Variables: []string{"KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS", "KUBECONFIG", "KUBE_HOST"},
		Search:    f.search, Forbidden: apierrors.IsForbidden,
		Absent: func(err error) bool {
			_, missing := errors.AsType[*kube.MissingCRDError](err)
			return missing
		},
	}
}

func (f *family) search(ctx context.Context, search *inventory.Search) error {
	for _, listing := range search.Listings {
		namespaces := search.Namespaces
		if len(namespaces) == 0 || !listing.HasFilter("namespace") {
			namespaces = []string{""}
		}
		if listing.HasFilter("kind") {
			if err := f.searchASO(ctx, search, listing, namespaces); err != nil {
				return err
			}
			continue
		}
		for _, namespace := range namespaces {
			search.List(ctx, listing, map[string]string{"namespace": namespace}, placeOf(namespace))
		}
	}
	return nil
}

// searchASO first asks each kind for one marked object. A cluster may serve hundreds of kinds, most with none.
func (f *family) searchASO(ctx context.Context, search *inventory.Search, listing adapter.Listing, namespaces []string) error {
	var kinds []kube.Kind
	err := search.Try(ctx, "the cluster's kinds", func(repeat retry.Func) (err error) {
		kinds, err = aso.Kinds(f.client, repeat)
		return err
	})
	for _, kind := range kinds {
		name := kind.Name + "." + kind.Resource.Group
		for _, namespace := range namespaces {
			search.Go(ctx, listing.TypeName()+" of kind "+name+" in "+placeOf(namespace), func(repeat retry.Func) error {
				var marked bool
				if err := repeat(func(ctx context.Context) (err error) {
					marked, err = f.client.AnyMarked(ctx, kind.In(namespace))
					return err
				}); err != nil || !marked {
					return err
				}
				return search.Collect(ctx, listing, map[string]string{"kind": name, "namespace": namespace}, repeat)
			})
		}
	}
	return err
}

func placeOf(namespace string) string {
	if namespace == "" {
		return "the cluster"
	}
	return "namespace " + namespace
}
