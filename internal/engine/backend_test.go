package engine

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
)

// thing is the spec of the test backend's objects: a name, and a set of parts.
type thing struct {
	name  string
	parts []string
}

func (t thing) String() string     { return t.name }
func (t thing) ImportID() string   { return "" }
func (t thing) Declares() []string { return t.parts }

type stored struct {
	Observation
	name  string
	parts []string
}

// backend is an API in memory, and its driver. It exists to script what real servers do only by
// chance: failures at a chosen call, lag, and the order of a race.
type backend struct {
	// inTwoSteps makes a create leave work for an update, and not check that the name is free.
	inTwoSteps bool
	// before runs ahead of each call, and can fail it. after runs once a write has acted, and can lose its reply.
	before, after func(call string) error
	// operation, when set, makes writes long-running.
	operation retry.Operation
	// forgets makes it accept markers and drop them.
	forgets bool

	mu      sync.Mutex
	objects []*stored
	calls   []string
	serial  int
}

func (b *backend) reconciler(owner string) Reconciler[thing, []string] {
	return Reconciler[thing, []string]{Engine: New(Owners{Current: owner}, nil), Type: ObjectType[thing, []string]{Noun: "thing", Driver: b}}
}

func (b *backend) plant(name string, parts []string, markers ...string) *stored {
	object := &stored{name: name, parts: parts, Observation: Observation{ID: b.next(), Version: b.next(), Markers: markers}}
	b.objects = append(b.objects, object)
	return object
}

func (b *backend) next() string {
	b.serial++
	return strconv.Itoa(b.serial)
}

func (b *backend) count(call string) int {
	return len(slices.DeleteFunc(slices.Clone(b.calls), func(c string) bool { return c != call }))
}

func (b *backend) call(name string, act func() error) error {
	if b.before != nil {
		if err := b.before(name); err != nil {
			return err
		}
	}
	b.mu.Lock()
	b.calls = append(b.calls, name)
	err := act()
	b.mu.Unlock()
	if err == nil && b.after != nil {
		return b.after(name)
	}
	return err
}

func (b *backend) write(name string, seen *Object[[]string], act func(*stored)) (Reply[[]string], error) {
	return Reply[[]string]{Operation: b.operation}, b.call(name, func() error {
		at := slices.IndexFunc(b.objects, func(o *stored) bool { return o.ID == seen.ID })
		if at < 0 || b.objects[at].Version != seen.Version {
			return retry.Conflict(errors.New("the version has moved"))
		}
		b.objects[at].Version = b.next()
		act(b.objects[at])
		return nil
	})
}

func (b *backend) Observe(_ context.Context, query Query[thing]) (found *Object[[]string], _ error) {
	err := b.call("observe", func() error {
		for _, o := range b.objects {
			if o.name == query.Spec.name {
				found = &Object[[]string]{Observation: o.Observation, Live: slices.Clone(o.parts)}
				found.Markers, found.Parts = slices.Clone(o.Markers), found.Live
			}
		}
		return nil
	})
	return found, err
}

func (b *backend) Diff(want thing, live, _ []string) (changes []diff.Change) {
	for _, part := range want.parts {
		if !slices.Contains(live, part) {
			changes = append(changes, diff.Added("part", part))
		}
	}
	for _, part := range live {
		if !slices.Contains(want.parts, part) {
			changes = append(changes, diff.Change{Field: "part", From: part, Overwrites: true, Part: part})
		}
	}
	return changes
}

func (b *backend) Create(_ context.Context, want thing, marker mark.Marker) (Reply[[]string], error) {
	return Reply[[]string]{Operation: b.operation}, b.call("create", func() error {
		if !b.inTwoSteps && slices.ContainsFunc(b.objects, func(o *stored) bool { return o.name == want.name }) {
			return retry.Conflict(errors.New("it exists"))
		}
		object := b.plant(want.name, slices.Clone(want.parts), marker.String())
		object.Incomplete = b.inTwoSteps
		if b.forgets {
			object.Markers = nil
		}
		return nil
	})
}

func (b *backend) Update(_ context.Context, write Write[thing, []string]) (Reply[[]string], error) {
	marker := write.Marker.String()
	return b.write("update", write.Object, func(o *stored) {
		if b.forgets {
			return
		}
		o.Markers = []string{marker}
		o.Incomplete = false
		for _, change := range write.Changes {
			if o.parts = slices.DeleteFunc(o.parts, func(p string) bool { return p == change.From }); change.To != "" {
				o.parts = append(o.parts, change.To)
			}
		}
	})
}

func (b *backend) Release(_ context.Context, object *Object[[]string], marker string) (Reply[[]string], error) {
	return b.write("release", object, func(o *stored) {
		o.Markers = slices.DeleteFunc(o.Markers, func(m string) bool { return m == marker })
	})
}

func (b *backend) Delete(_ context.Context, write Write[thing, []string]) (Reply[[]string], error) {
	return b.write("delete", write.Object, func(o *stored) {
		b.objects = slices.DeleteFunc(b.objects, func(other *stored) bool { return other == o })
	})
}

// polls is an operation that gives scripted answers.
type polls struct {
	every   time.Duration
	answers []func() (bool, error)
	at      []time.Time
}

func (p *polls) RetryAfter() time.Duration { return p.every }

func (p *polls) Poll(context.Context) (bool, error) {
	p.at = append(p.at, time.Now())
	return p.answers[min(len(p.at), len(p.answers))-1]()
}
