package acctest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// KubeObject is any object on the API server, as its administrator reaches it.
type KubeObject struct {
	Namespace, Name string

	t        testing.TB
	env      *sandboxtest.Env
	api      dynamic.ResourceInterface
	resource schema.GroupVersionResource
	kind     string
}

// NewKubeObject refers to an object, which need not exist.
func NewKubeObject(t testing.TB, env *sandboxtest.Env, resource schema.GroupVersionResource, kind, namespace, name string) KubeObject {
	api := env.Kubernetes.Client.Resource(resource).Namespace(namespace)
	return KubeObject{Namespace: namespace, Name: name, t: t, env: env, api: api, resource: resource, kind: kind}
}

func (o KubeObject) must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatalf("%s %s: %v", o.kind, o.Name, err)
	}
}

// Get returns nil if the object does not exist.
func (o KubeObject) Get() *unstructured.Unstructured {
	o.t.Helper()
	object, err := o.api.Get(o.t.Context(), o.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	o.must(err)
	return object
}

// Field returns one of the object's fields as JSON, or "" if there is no such field or no object.
func (o KubeObject) Field(path ...string) string {
	o.t.Helper()
	return fieldOf(o.Get(), path...)
}

func fieldOf(object *unstructured.Unstructured, path ...string) string {
	if object == nil {
		return ""
	}
	value, found, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	encoded, err := json.Marshal(value)
	if !found || err != nil {
		return ""
	}
	return string(encoded)
}

func (o KubeObject) parse(format string, args ...any) *unstructured.Unstructured {
	o.t.Helper()
	object := &unstructured.Unstructured{}
	o.must(yaml.Unmarshal(fmt.Appendf(nil, format, args...), &object.Object))
	return object
}

// Create makes the object from YAML, to which it adds the kind and the name.
func (o KubeObject) Create(format string, args ...any) {
	o.t.Helper()
	object := o.parse(format, args...)
	object.SetGroupVersionKind(o.resource.GroupVersion().WithKind(o.kind))
	object.SetName(o.Name)
	_, err := o.api.Create(o.t.Context(), object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	o.must(err)
}

// Patch sends a merge patch that is written in YAML.
func (o KubeObject) Patch(format string, args ...any) {
	o.t.Helper()
	patch, err := json.Marshal(o.parse(format, args...).Object)
	o.must(err)
	_, err = o.api.Patch(o.t.Context(), o.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict})
	o.must(err)
}

// Delete asks for the object's deletion, which its finalizers may hold up.
func (o KubeObject) Delete() {
	o.t.Helper()
	if err := o.api.Delete(o.t.Context(), o.Name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		o.must(err)
	}
}

// Remove implements Object.
func (o KubeObject) Remove() {
	o.t.Helper()
	// The test's own context has ended by the time that it cleans up.
	ctx := context.WithoutCancel(o.t.Context())
	err := o.api.Delete(ctx, o.Name, metav1.DeleteOptions{})
	if err == nil {
		_, err = o.api.Patch(ctx, o.Name, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
	}
	if !apierrors.IsNotFound(err) {
		o.must(err)
	}
}

// Lose deletes the object so that no operator finalizes it, as when its cluster is restored from a backup without it.
func (o KubeObject) Lose() {
	o.t.Helper()
	o.must(retry.RetryOnConflict(wait.Backoff{Steps: 100}, func() error {
		bare, err := o.api.Patch(o.t.Context(), o.Name, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
		if err != nil {
			return err
		}
		return o.api.Delete(o.t.Context(), o.Name, *metav1.NewRVDeletionPrecondition(bare.GetResourceVersion()))
	}))
}

// Await waits for an operator to bring the object, which is nil while it is absent, to some state.
func (o KubeObject) Await(reached func(*unstructured.Unstructured) bool) {
	o.t.Helper()
	if wait.PollUntilContextTimeout(o.t.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return reached(o.Get()), nil
	}) != nil {
		o.t.Fatalf("%s %s did not get there. Its status is %s", o.kind, o.Name, o.Field("status"))
	}
}

// SetMarker implements Object.
func (o KubeObject) SetMarker(marker string) {
	o.t.Helper()
	o.Patch(`{metadata: {labels: {%s: %s}}}`, mark.OwnerKey, quotedOrNull(marker))
}

// SetPauseMark implements Object.
func (o KubeObject) SetPauseMark(on bool) {
	o.t.Helper()
	o.Patch(`{metadata: {annotations: {%s: %s}}}`, mark.PauseKey, map[bool]string{true: "incident", false: "null"}[on])
}

func quotedOrNull(text string) string {
	if text == "" {
		return "null"
	}
	return fmt.Sprintf("%q", text)
}

// markerLabel is the marker as the last entry of a YAML map.
func markerLabel(marker string) string {
	if marker == "" {
		return ""
	}
	return fmt.Sprintf("%s: %q", mark.OwnerKey, marker)
}

// kubeSnapshot fills in all but the content. The version leaves out what operators write.
func kubeSnapshot(object *unstructured.Unstructured) Snapshot {
	var residue []string
	for key := range object.GetAnnotations() {
		residue = append(residue, key)
	}
	residue = slices.DeleteFunc(append(residue, object.GetFinalizers()...), func(name string) bool { return !strings.HasPrefix(name, kube.Prefix) })
	slices.Sort(residue)
	labels, annotations := object.GetLabels(), object.GetAnnotations()
	delete(labels, "cluster.open-cluster-management.io/backup")
	maps.DeleteFunc(annotations, func(key, _ string) bool { return strings.HasPrefix(key, "drplacementcontrol.ramendr.openshift.io/") })
	return Snapshot{
		Copies: 1, Marker: object.GetLabels()[mark.OwnerKey], Birth: string(object.GetUID()), Residue: strings.Join(residue, ", "),
		Version: fmt.Sprint(object.GetGeneration(), labels, annotations, residue),
	}
}
