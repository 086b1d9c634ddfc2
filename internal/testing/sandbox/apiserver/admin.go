package apiserver

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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

// eventually waits for the server's caches to catch up with a write, and returns try's last error if they do not.
func eventually(ctx context.Context, try func() error) error {
	var last error
	_ = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		last = try()
		return last == nil, nil
	})
	return last
}
