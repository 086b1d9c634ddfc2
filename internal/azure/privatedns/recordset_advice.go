package privatedns

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/azuretag"
	"terraform-provider-reconcile/internal/engine"
)

// Advise warns of adopting a record set that something else may hold without a mark on it.
func (d recordSetDriver) Advise(ctx context.Context, decision engine.Decision, want RecordSetSpec, _ *engine.Object[RecordSet]) ([]engine.Notice, error) {
	switch {
	case decision.Action == engine.ActionAdopt && decision.Ownership == engine.Unmarked && decision.Reason != engine.ReasonRestore:
		return d.adviseOfAdoption(ctx, want)
	default:
		return d.adviseOfZone(ctx, decision, want.Zone)
	}
}

func (d recordSetDriver) adviseOfAdoption(ctx context.Context, want RecordSetSpec) ([]engine.Notice, error) {
	// A warning that names the other tool says more than this one.
	var unsure []engine.Notice
	if d.view(want.Zone).registryHidden.Load() {
		unsure = []engine.Notice{{
			Summary: "Record set may belong to external-dns or a zone file",
			Detail: fmt.Sprintf("These credentials may not list zone %s, so the plan cannot tell whether something else manages %s without marking it. "+
				"Check that before you adopt it, or grant TXT/read and ALL/read on the zone.", want.Zone, want),
		}}
	}
	zone, err := d.knownZone(ctx, want.Zone)
	if azure.Forbidden(err) {
		return unsure, nil
	} else if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(zone.Tools, func(tool string) bool { return strings.HasPrefix(tool, azuretag.CAPZ) })
	if at < 0 {
		return unsure, nil
	}
	return []engine.Notice{{
		Summary: "Record set may belong to Cluster API Azure",
		Detail: fmt.Sprintf("%s is in a zone owned by %q. Cluster API Azure does not mark its record sets, so it may have made this one, "+
			"and would go on writing to it or delete it with the cluster.\n"+
			`If it did, set if_exists = "use" instead, or pause the cluster before you adopt it.`, want, zone.Tools[at]),
	}}, nil
}
