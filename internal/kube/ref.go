package kube

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Object is an object as the API server holds it.
type Object = unstructured.Unstructured

// Kind is a type of object.
type Kind struct {
	Resource schema.GroupVersionResource
	Name     string
	// ProvidedBy names what installs the kind's CRD.
	ProvidedBy string
}

// Ref is one object, or without a name all of a kind, in one namespace or in all.
type Ref struct {
	Kind            Kind
	Namespace, Name string
}

// Named refers to one object. The namespace is empty for a cluster-scoped kind.
func (k Kind) Named(namespace, name string) Ref {
	return Ref{Kind: k, Namespace: namespace, Name: name}
}

// In refers to the objects of a namespace, or of the whole cluster if that is empty.
func (k Kind) In(namespace string) Ref { return k.Named(namespace, "") }

func (k Kind) of(object *Object) Ref { return k.Named(object.GetNamespace(), object.GetName()) }

// Blank returns an object that has nothing but its kind and name.
func (r Ref) Blank() *Object {
	object := &Object{}
	object.SetGroupVersionKind(r.Kind.Resource.GroupVersion().WithKind(r.Kind.Name))
	object.SetNamespace(r.Namespace)
	object.SetName(r.Name)
	return object
}

func (r Ref) key() string {
	return r.Kind.Resource.String() + "/" + r.Namespace + "/" + r.Name
}

// CheckName reports why text cannot name an object.
func CheckName(text string) error {
	if len(validation.IsDNS1123Subdomain(text)) > 0 {
		return fmt.Errorf("%q is not a Kubernetes name: use up to 253 lower-case letters, digits, and inner hyphens and dots", text)
	}
	return nil
}

// CheckNamespace reports why text cannot name a namespace.
func CheckNamespace(text string) error {
	if len(validation.IsDNS1123Label(text)) > 0 {
		return fmt.Errorf("%q is not the name of a namespace: use up to 63 lower-case letters, digits and inner hyphens", text)
	}
	return nil
}

// ParseNamespaced reads "<namespace>/<name>".
func ParseNamespaced(text string) (namespace, name string, err error) {
	namespace, name, found := strings.Cut(text, "/")
	if !found {
		return "", "", fmt.Errorf("%q has no namespace", text)
	}
	if err := CheckNamespace(namespace); err != nil {
		return "", "", err
	}
	return namespace, name, CheckName(name)
}
