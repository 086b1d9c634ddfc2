// Package aso drives any object of Azure Service Operator.
package aso

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/kube"
)

// Address says which object is meant. It has no API version, since every version shows the same object.
type Address struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

func (a Address) String() string {
	return fmt.Sprintf("%s %s in namespace %s", a.Kind.Kind, a.Name, a.Namespace)
}

// ImportID is "<Kind>.<group>/<namespace>/<name>".
func (a Address) ImportID() string { return a.Kind.String() + "/" + a.Namespace + "/" + a.Name }

func addressOf(object *kube.Object) Address {
	return Address{Kind: object.GroupVersionKind().GroupKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

// ParseID reads an import ID.
func ParseID(id string) (Address, error) {
	kind, rest, _ := strings.Cut(id, "/")
	groupKind, kindErr := ParseKind(kind)
	namespace, name, nameErr := kube.ParseNamespaced(rest)
	if errors.Join(kindErr, nameErr) != nil {
		return Address{}, errors.New("expected <Kind>.<group>/<namespace>/<name>, as in PrivateDnsZone.network.azure.com/platform/corp")
	}
	return Address{Kind: groupKind, Namespace: namespace, Name: name}, nil
}

var (
	kindPattern    = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*(\.[a-z0-9]+)+\.azure\.com$`)
	versionPattern = regexp.MustCompile(`^v[a-z0-9]+$`)
)

// ParseKind reads "<Kind>.<group>".
func ParseKind(text string) (schema.GroupKind, error) {
	if !kindPattern.MatchString(text) {
		return schema.GroupKind{}, fmt.Errorf("%q is not a kind of Azure Service Operator with its group, such as PrivateDnsZone.network.azure.com", text)
	}
	return schema.ParseGroupKind(text), nil
}
