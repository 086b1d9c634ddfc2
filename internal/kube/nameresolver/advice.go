package nameresolver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
)

// Advise warns of a second resolver for a DNS name in a namespace, which the CoreDNS plugin passes over.
func (d driver) Advise(ctx context.Context, decision engine.Decision, want Spec, _ *object) ([]engine.Notice, error) {
	switch {
	case decision.Action == engine.ActionDelete:
		d.client.NotePlanned(want.ref(), nil)
		return nil, nil
	case want.DNSName == "" || decision.Action != engine.ActionCreate && !d.client.PlansDelete(want.ref()):
		return nil, nil
	}
	d.client.NotePlanned(want.ref(), want.blank())
	all, err := d.client.AsPlanned().List(ctx, resolvers.In(want.Namespace))
	var others []string
	for _, other := range all {
		if found, err := observe(other); err == nil && other.GetName() != want.Name && !kube.Terminating(other) && SameName(found.Live.DNSName, want.DNSName) {
			others = append(others, other.GetName())
		}
	}
	if len(others) == 0 {
		if kube.Unreadable(err) {
			return nil, nil
		}
		return nil, err
	}
	slices.Sort(others)
	return []engine.Notice{{
		Summary: fmt.Sprintf("Namespace %s would have several resolvers for %s", want.Namespace, Canonical(want.DNSName)),
		Detail: fmt.Sprintf("%s has the same DNS name as %s. The cluster's DNS fills in only the first that it sees, and the others never get "+
			"addresses. Keep one, and read it with the data source reconcile_dns_name_resolver.", want.Name, strings.Join(others, " and ")),
	}}, nil
}
