package apiserver

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

// Admin sets a server up.
type Admin struct{ dynamic.Interface }

// Create posts a manifest in YAML or JSON. plural is the resource's name in URLs.
func (a Admin) Create(ctx context.Context, plural, manifest string) error {
	_, err := a.create(ctx, plural, manifest)
	return err
}

func (a Admin) create(ctx context.Context, plural, manifest string) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), &object.Object); err != nil {
		return nil, err
	}
	resource := object.GroupVersionKind().GroupVersion().WithResource(plural)
	created, err := a.Resource(resource).Namespace(object.GetNamespace()).Create(ctx, object, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("creating %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return created, nil
}

// AddNamespace creates a namespace.
func (a Admin) AddNamespace(ctx context.Context, name string) error {
	_, err := a.create(ctx, "namespaces", fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: %q}}`, name))
	return err
}

// AddLooseCRD serves a namespaced kind that takes any fields, unless it is served already.
func (a Admin) AddLooseCRD(ctx context.Context, resource schema.GroupVersionResource, kind string) error {
	err := a.Create(ctx, "customresourcedefinitions", fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
 metadata: {name: %s}, spec: {group: %s, scope: Namespaced, names: {kind: %s, plural: %s}, versions: [{name: %s, served: true, storage: true,
 subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		resource.GroupResource(), resource.Group, kind, resource.Resource, resource.Version))
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	return eventually(ctx, func() error {
		_, err := a.Resource(resource).List(ctx, metav1.ListOptions{})
		return err
	})
}

// eventually waits for the server's caches to catch up with a write, and returns try's last error if they do not.
func eventually(ctx context.Context, try func() error) error {
	var last error
	_ = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		last = try()
		return last == nil, nil
	})
	return last
}
