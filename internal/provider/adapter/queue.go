package adapter

import (
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// queue holds the creates that wait for a delete of the same apply. Terraform starts the two in no set order, and
// runs only so many at once, so a create that kept its place while it waited could keep the delete from starting.
// Instead it returns, and the delete carries it out.
type queue struct {
	mu      sync.Mutex
	waiting []*queued
	// destroyed holds the key of each object whose destroy has finished, and begun each type with one that has started.
	destroyed, begun map[string]bool
}

type queued struct {
	after  []string
	create func(context.Context, *diag.Diagnostics)
}

func (q *queue) begin(typeName string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.begun == nil {
		q.begun, q.destroyed = map[string]bool{}, map[string]bool{}
	}
	q.begun[typeName] = true
}

// destroys reports whether this apply is known to destroy resources of a type.
func (q *queue) destroys(typeName string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.begun[typeName]
}

// add reports false if nothing is left to wait for.
func (q *queue) add(create *queued) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.free(create) {
		return false
	}
	q.waiting = append(q.waiting, create)
	return true
}

func (q *queue) free(create *queued) bool {
	return !slices.ContainsFunc(create.after, func(key string) bool { return !q.destroyed[key] })
}

// finish notes that a destroy is over, and returns the creates that waited only for that.
func (q *queue) finish(key string) (due []*queued) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.destroyed[key] = true
	q.waiting = slices.DeleteFunc(q.waiting, func(create *queued) bool {
		free := q.free(create)
		if free {
			due = append(due, create)
		}
		return free
	})
	return due
}
