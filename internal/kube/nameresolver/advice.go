package nameresolver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/ledger"
)

// Advise warns of a second resolver for a DNS name in a namespace, which the CoreDNS plugin passes over.
func (d driver) Advise(ctx context.Context, decision engine.Decision, want Spec, _ *object) ([]engine.Notice, error) {
	if decision.Intent == engine.IntentDestroy {
		return d.client.AdviseOfReplacement(ctx, decision, want.ref())
	}
	if want.DNSName == "" || !kube.Creates(decision, engine.Key(noun, want.ImportID())) {
		return nil, nil
	}
	all, err := d.client.SharedList(ctx, resolvers.In(want.Namespace))
	var others []string
	for _, other := range all {
		found, err := observe(other)
		if err != nil || other.GetName() == want.Name || kube.Terminating(other) || decision.Ledger.Has(engine.Key(noun, found.ID), ledger.Delete) {
			continue
		}
		if SameName(found.Live.DNSName, want.DNSName) {
			others = append(others, other.GetName())
		}
	}
	if decision.Ledger.Declare(engine.Key("resolved name", want.Namespace+"/"+Canonical(want.DNSName)), ledger.Create) != ledger.None {
		others = append(others, "another resolver of this plan")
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
