package kube

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

const pageSize = 500

func (c *Client) resource(ref Ref) (dynamic.ResourceInterface, error) {
	connection, err := c.connect()
	if err != nil {
		return nil, err
	}
	return connection.dynamic.Resource(ref.Kind.Resource).Namespace(ref.Namespace), nil
}

// Get returns nil only when the API server says that the object does not exist.
func (c *Client) Get(ctx context.Context, ref Ref) (*Object, error) {
	resource, err := c.resource(ref)
	if err != nil {
		return nil, err
	}
	object, err := resource.Get(ctx, ref.Name, metav1.GetOptions{})
	if notFound(err, ref) {
		object, err = nil, nil
	}
	return c.answered(ref, object, err)
}

// answered classes the error of a request about one object, or notes the version that it has shown.
func (c *Client) answered(ref Ref, object *Object, err error) (*Object, error) {
	if err != nil {
		return nil, explain(err, ref)
	}
	c.watches.noteSeen(ref, object)
	return object, nil
}

// List returns the objects as they are now: it never asks for the API server's cache.
func (c *Client) List(ctx context.Context, ref Ref) ([]*Object, error) {
	objects, _, err := c.list(ctx, ref)
	return objects, err
}

func (c *Client) list(ctx context.Context, ref Ref) (objects []*Object, version string, err error) {
	resource, err := c.resource(ref)
	if err != nil {
		return nil, "", err
	}
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		page, err := resource.List(ctx, options)
		if err != nil {
			return nil, "", explain(err, ref)
		}
		for i := range page.Items {
			objects = append(objects, &page.Items[i])
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return objects, page.GetResourceVersion(), nil
		}
	}
}

// SharedGet is Get, answered from an earlier one if this run has written nothing since. Callers must
// not change the result.
func (c *Client) SharedGet(ctx context.Context, ref Ref) (*Object, error) {
	return remember(ctx, &c.recent, ref.key(), func() (*Object, error) { return c.Get(ctx, ref) })
}

// SharedList is to List what SharedGet is to Get.
func (c *Client) SharedList(ctx context.Context, ref Ref) ([]*Object, error) {
	return remember(ctx, &c.recent, ref.key(), func() ([]*Object, error) { return c.List(ctx, ref) })
}

// Reader is how a check that runs both in the plan and before a write sees the cluster.
type Reader struct {
	// Get returns nil for an object that is absent.
	Get  func(context.Context, Ref) (*Object, error)
	List func(context.Context, Ref) ([]*Object, error)
}

// Now reads the cluster as it is.
func (c *Client) Now() Reader { return Reader{Get: c.Get, List: c.List} }

// Shared reads it once for all the resources of a plan.
func (c *Client) Shared() Reader { return Reader{Get: c.SharedGet, List: c.SharedList} }

// Earlier reads each thing once in a run, whatever is written meanwhile. It is for what earlier runs have left.
func (c *Client) Earlier() Reader {
	return Reader{
		Get: func(ctx context.Context, ref Ref) (*Object, error) {
			return remember(ctx, &c.fixed, ref.key(), func() (*Object, error) { return c.SharedGet(ctx, ref) })
		},
		List: func(ctx context.Context, ref Ref) ([]*Object, error) {
			return remember(ctx, &c.fixed, ref.key(), func() ([]*Object, error) { return c.SharedList(ctx, ref) })
		},
	}
}

// Resuming is Now for a check of many listings, which a flaky server would seldom let through in one attempt. Until
// the next write, a repeat of the same task goes on from the listing that failed.
func (c *Client) Resuming(task string) Reader {
	return Reader{Get: c.Get, List: func(ctx context.Context, ref Ref) ([]*Object, error) {
		return remember(ctx, &c.recent, task+" "+ref.key(), func() ([]*Object, error) { return c.List(ctx, ref) })
	}}
}

// Find answers a query. A shared one comes from one listing of the object's kind and namespace, until
// the run starts to write and each listing would serve only once. Any other comes from a watch, if one has
// news of the object: a write that rests on stale news fails its condition, and the next look is exact.
// Callers must not change the result.
func Find[S engine.Spec](ctx context.Context, c *Client, ref Ref, query engine.Query[S]) (*Object, error) {
	if !query.Shared {
		if object, ok := c.watches.news(ref, query.ID != ""); ok {
			return object, nil
		}
	}
	if !query.Shared || c.written.Load() {
		return c.Get(ctx, ref)
	}
	all := ref.Kind.In(ref.Namespace)
	byName, err := remember(ctx, &c.recent, "index of "+all.key(), func() (map[string]*Object, error) {
		objects, err := c.SharedList(ctx, all)
		if apierrors.IsForbidden(err) {
			return nil, nil
		}
		byName := make(map[string]*Object, len(objects))
		for _, object := range objects {
			byName[object.GetName()] = object
		}
		return byName, err
	})
	// Only a read of the object itself may take it out of state.
	if object := byName[ref.Name]; object != nil || err != nil || byName != nil && query.ID == "" {
		return object, err
	}
	return c.Get(ctx, ref)
}

// Survey lists objects for a list resource.
func Survey[L any](
	c *Client, ref Ref, repeat retry.Func, observe func(*Object) (*engine.Object[L], error),
) ([]*engine.Object[L], error) {
	var objects []*Object
	err := repeat(func(ctx context.Context) (err error) {
		objects, err = c.List(ctx, ref)
		return err
	})
	if err != nil {
		return nil, err
	}
	observed := make([]*engine.Object[L], len(objects))
	for i, object := range objects {
		if observed[i], err = observe(object); err != nil {
			return nil, err
		}
	}
	return observed, nil
}
