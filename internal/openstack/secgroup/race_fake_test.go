package secgroup

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
)

// looseAPI is, like Neutron, an API with no unique names and no conditional writes. It is in memory, so
// that a test can go through thousands of orders of a race. An object's content is its description.
type looseAPI struct {
	// before runs ahead of each call.
	before func()

	mu      sync.Mutex
	objects []*engine.Object[Group]
	serial  int
}

type looseReply = engine.Reply[Group]

func (a *looseAPI) create(ctx context.Context, owner, content string, ifExists engine.IfExists) (engine.Result[Group], error) {
	request := engine.Request[GroupSpec]{Spec: GroupSpec{Name: "a", Description: content}, Policy: engine.Policy{IfExists: ifExists}}
	return a.reconciler(owner).Create(ctx, request)
}

func (a *looseAPI) reconciler(owner string) engine.Reconciler[GroupSpec, Group] {
	return engine.Reconciler[GroupSpec, Group]{
		Engine: engine.New(engine.Owners{Current: owner}, nil), Type: engine.ObjectType[GroupSpec, Group]{Noun: "group", Driver: a},
	}
}

func (a *looseAPI) plant(content string, markers ...string) *engine.Object[Group] {
	a.serial++
	object := &engine.Object[Group]{Observation: engine.Observation{ID: strconv.Itoa(a.serial), Markers: markers}}
	object.Live.Name, object.Live.Description = "a", content
	a.objects = append(a.objects, object)
	return object
}

func (a *looseAPI) begin() (end func()) {
	if a.before != nil {
		a.before()
	}
	a.mu.Lock()
	return a.mu.Unlock
}

func (a *looseAPI) write(id string, act func(*engine.Object[Group])) (looseReply, error) {
	defer a.begin()()
	at := slices.IndexFunc(a.objects, func(o *engine.Object[Group]) bool { return o.ID == id })
	if at < 0 {
		return looseReply{}, retry.Conflict(errors.New("it is gone"))
	}
	act(a.objects[at])
	return looseReply{}, nil
}

func (a *looseAPI) Observe(_ context.Context, query engine.Query[GroupSpec]) (*engine.Object[Group], error) {
	defer a.begin()()
	var found []*engine.Object[Group]
	for _, stored := range a.objects {
		if query.ID == "" || stored.ID == query.ID {
			object := *stored
			object.Markers = slices.Clone(stored.Markers)
			found = append(found, &object)
		}
	}
	return chooseGroup(found, query)
}

func (*looseAPI) Diff(want GroupSpec, live Group, declared []string) []diff.Change {
	return Groups{}.Diff(want, live, declared)
}

func (*looseAPI) Amend(s engine.Situation, d engine.Decision, object *engine.Object[Group]) engine.Decision {
	return Groups{}.Amend(s, d, object)
}

func (a *looseAPI) Create(_ context.Context, _ GroupSpec, marker mark.Marker) (looseReply, error) {
	defer a.begin()()
	a.plant("", marker.String()).Incomplete = true
	return looseReply{}, nil
}

func (a *looseAPI) Update(_ context.Context, write engine.Write[GroupSpec, Group]) (looseReply, error) {
	marker, seen := write.Marker.String(), write.Object.Markers
	return a.write(write.Object.ID, func(o *engine.Object[Group]) {
		if !slices.Contains(seen, marker) {
			o.Markers = slices.Compact(slices.Sorted(slices.Values(append(o.Markers, marker))))
			return
		}
		o.Markers = slices.DeleteFunc(o.Markers, func(m string) bool { return m != marker && slices.Contains(seen, m) })
		o.Incomplete, o.Live.Description = false, write.Spec.Description
	})
}

func (a *looseAPI) Release(_ context.Context, object *engine.Object[Group], marker string) (looseReply, error) {
	return a.write(object.ID, func(o *engine.Object[Group]) { o.Markers = slices.DeleteFunc(o.Markers, is(marker)) })
}

func (a *looseAPI) Delete(_ context.Context, write engine.Write[GroupSpec, Group]) (looseReply, error) {
	return a.write(write.Object.ID, func(o *engine.Object[Group]) {
		a.objects = slices.DeleteFunc(a.objects, func(other *engine.Object[Group]) bool { return other == o })
	})
}
