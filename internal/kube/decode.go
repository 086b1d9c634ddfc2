package kube

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
)

// Decode fills a struct that has JSON tags from an object.
func Decode[T any](object *Object) (T, error) {
	var decoded T
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &decoded); err != nil {
		return decoded, fmt.Errorf("%s %s has a form that this provider does not know: %w", object.GetKind(), object.GetName(), err)
	}
	return decoded, nil
}

// decodings holds the objects of one kind that the run has lately decoded.
type decodings[T any] struct {
	mu sync.Mutex
	of map[*Object]*T
}

// DecodeShared decodes a listing, and does not decode again the objects that it shares with the run's last ones.
// Callers must change neither the objects nor the results.
func DecodeShared[T any](ctx context.Context, c *Client, objects []*Object) ([]*T, error) {
	known, err := remember(ctx, &c.fixed, "decodings as "+reflect.TypeFor[T]().String(), func() (*decodings[T], error) {
		return &decodings[T]{of: map[*Object]*T{}}, nil
	})
	if err != nil {
		return nil, err
	}
	known.mu.Lock()
	defer known.mu.Unlock()
	all := make([]*T, len(objects))
	for i, object := range objects {
		if all[i] = known.of[object]; all[i] == nil {
			value, err := Decode[T](object)
			if err != nil {
				return nil, err
			}
			all[i], known.of[object] = &value, &value
		}
	}
	if len(known.of) > 2*len(objects) {
		// Most of them are old versions by now.
		clear(known.of)
		for i, object := range objects {
			known.of[object] = all[i]
		}
	}
	return all, nil
}
