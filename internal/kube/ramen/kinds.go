// Package ramen is how the drivers of Ramen's three kinds see each other's objects.
package ramen

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/kube"
)

// The hub operator's kinds.
var (
	Clusters = kind("DRCluster", "drclusters")
	Policies = kind("DRPolicy", "drpolicies")
	Controls = kind("DRPlacementControl", "drplacementcontrols")
)

// The nouns of their drivers, by which the ledger has their objects.
const (
	ClusterNoun = "DR cluster"
	PolicyNoun  = "DR policy"
	ControlNoun = "DR placement control"
)

func kind(name, plural string) kube.Kind {
	resource := schema.GroupVersionResource{Group: "ramendr.openshift.io", Version: "v1alpha1", Resource: plural}
	return kube.Kind{Resource: resource, Name: name, ProvidedBy: "the Ramen hub operator"}
}

// Reference names another object.
type Reference struct {
	Name string `json:"name"`
}

// Bullets words a list that ends a sentence.
func Bullets(items []string) string { return "\n  - " + strings.Join(items, "\n  - ") + "\n" }

func get[T any](ctx context.Context, read kube.Reader, ref kube.Ref) (*T, error) {
	object, err := read.Get(ctx, ref)
	if object == nil || err != nil {
		return nil, err
	}
	decoded, err := kube.Decode[T](object)
	return &decoded, err
}

// DecodeAll decodes the result of a listing.
func DecodeAll[T any](objects []*kube.Object, err error) ([]T, error) {
	all := make([]T, len(objects))
	for i := 0; i < len(objects) && err == nil; i++ {
		all[i], err = kube.Decode[T](objects[i])
	}
	return all, err
}
