package kube

import (
	"context"
	"slices"
	"sync"

	"terraform-provider-reconcile/internal/syncmap"
)

// plan is what this run's plan makes of the objects that it has come to so far: nil for a delete.
type plan struct {
	mu      sync.Mutex
	objects map[Ref]*Object
	// unsettled holds those that it makes from values that are not known yet.
	unsettled syncmap.Map[Ref, bool]
}

// NotePlanned records what the plan makes of an object, which is nil for a delete. Terraform plans a resource
// after those that it depends on, and destroys in the reverse order, so a check can allow for what the apply
// will have done by then.
func (c *Client) NotePlanned(ref Ref, object *Object) {
	c.plan.mu.Lock()
	defer c.plan.mu.Unlock()
	if c.plan.objects == nil {
		c.plan.objects = map[Ref]*Object{}
	}
	c.plan.objects[ref] = object
}

func (p *plan) get(ref Ref) (object *Object, noted bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	object, noted = p.objects[ref]
	return object, noted
}

// PlansDelete reports whether the plan is known to delete an object.
func (c *Client) PlansDelete(ref Ref) bool {
	object, noted := c.plan.get(ref)
	return noted && object == nil
}

// NoteUnsettled records that the plan makes an object, and cannot say what it will be like.
func (c *Client) NoteUnsettled(ref Ref) { c.plan.unsettled.Store(ref, true) }

// PlansUnsettled is the counterpart of [Client.NoteUnsettled].
func (c *Client) PlansUnsettled(ref Ref) bool { return c.plan.unsettled.Load(ref) }

// Reader is how a check that runs both in the plan and before a write sees the cluster.
type Reader struct {
	// Get returns nil for an object that is absent.
	Get  func(context.Context, Ref) (*Object, error)
	List func(context.Context, Ref) ([]*Object, error)
}

// Now reads the cluster as it is.
func (c *Client) Now() Reader { return Reader{Get: c.Get, List: c.List} }

// AsPlanned reads the cluster as the apply will find it, as far as is known yet.
func (c *Client) AsPlanned() Reader { return Reader{Get: c.plannedGet, List: c.plannedList} }

func (c *Client) plannedGet(ctx context.Context, ref Ref) (*Object, error) {
	if object, noted := c.plan.get(ref); noted {
		return object, nil
	}
	return c.SharedGet(ctx, ref)
}

func (c *Client) plannedList(ctx context.Context, all Ref) ([]*Object, error) {
	listed, err := c.SharedList(ctx, all)
	c.plan.mu.Lock()
	defer c.plan.mu.Unlock()
	objects := slices.DeleteFunc(slices.Clone(listed), func(object *Object) bool {
		_, noted := c.plan.objects[all.Kind.of(object)]
		return noted
	})
	for ref, object := range c.plan.objects {
		if ref.Kind == all.Kind && object != nil && (all.Namespace == "" || all.Namespace == ref.Namespace) {
			objects = append(objects, object)
		}
	}
	return objects, err
}
