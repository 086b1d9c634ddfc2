package nameresolver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
)

type (
	object = engine.Object[Resolver]
	reply  = engine.Reply[Resolver]
)

const noun = "DNS name resolver"

type driver struct {
	kube.Scoper
	client *kube.Client
}

var _ interface {
	engine.Scoper
	engine.Aliaser
	engine.Advisor[Spec, Resolver]
} = driver{}

// Type returns the driver for a cluster.
func Type(client *kube.Client) engine.ObjectType[Spec, Resolver] {
	return engine.ObjectType[Spec, Resolver]{Noun: noun, Driver: driver{client, client}}
}

// List returns the resolvers of one namespace, or of all.
func List(client *kube.Client, namespace string, repeat retry.Func) ([]*engine.Object[Resolver], error) {
	return kube.Survey(client, resolvers.In(namespace), repeat, observe)
}

// ErrNoResolver says that no resolver has the DNS name that was asked for.
var ErrNoResolver = errors.New("no DNSNameResolver has that DNS name")

// Find makes one attempt to find the resolver of a DNS name. The namespace and name narrow the search if they are set.
func Find(ctx context.Context, client *kube.Client, want Spec) (*engine.Object[Resolver], error) {
	all, err := List(client, want.Namespace, func(attempt func(context.Context) error) error { return attempt(ctx) })
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(found *object) bool {
		return !SameName(found.Live.DNSName, want.DNSName) || found.Phase == engine.Terminating ||
			want.Name != "" && want.Name != found.Live.Object.GetName()
	})
	switch len(all) {
	case 0:
		return nil, ErrNoResolver
	case 1:
		return all[0], nil
	}
	ids := make([]string, len(all))
	for i, found := range all {
		ids[i] = found.ID
	}
	return nil, fmt.Errorf("%d resolvers have that DNS name (%s): choose one with namespace and name", len(ids), strings.Join(ids, ", "))
}

func (d driver) Observe(ctx context.Context, query engine.Query[Spec]) (*object, error) {
	found, err := kube.Find(ctx, d.client, query.Spec.ref(), query)
	if found == nil || err != nil {
		return nil, err
	}
	return observe(found)
}

func (driver) Diff(want Spec, live Resolver, declared []string) []diff.Change {
	changes := kube.Labels.Diff(want.Labels, live.Object.GetLabels(), declared)
	if !SameName(want.DNSName, live.DNSName) {
		changes = append(changes, diff.Fixed("dns_name", live.DNSName, Canonical(want.DNSName)))
	}
	return changes
}

func (d driver) Create(ctx context.Context, want Spec, marker mark.Marker) (reply, error) {
	resolver := want.blank()
	resolver.SetLabels(want.Labels)
	kube.Claim(resolver, marker)
	return answer(d.client.Create(ctx, resolvers, resolver))
}

func (d driver) Update(ctx context.Context, write engine.Write[Spec, Resolver]) (reply, error) {
	return answer(d.client.Patch(ctx, resolvers, write.Object.Live.Object, func(resolver *kube.Object) {
		resolver.SetLabels(kube.Labels.Merge(write.Spec.Labels, resolver.GetLabels(), write.Declared))
		kube.Claim(resolver, write.Marker)
	}))
}

func (d driver) Release(ctx context.Context, found *object, marker string) (reply, error) {
	return answer(d.client.Patch(ctx, resolvers, found.Live.Object, func(resolver *kube.Object) { kube.Disclaim(resolver, marker) }))
}

func (d driver) Delete(ctx context.Context, write engine.Write[Spec, Resolver]) (reply, error) {
	return answer(d.client.Delete(ctx, resolvers, write.Object.Live.Object))
}

var answer = kube.Answer(observe)
