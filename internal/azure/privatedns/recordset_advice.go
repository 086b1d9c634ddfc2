package privatedns

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/azuretag"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
)

// Advise warns of adopting or deleting a record set that something else may hold without a mark on it.
func (d recordSetDriver) Advise(ctx context.Context, decision engine.Decision, want RecordSetSpec, _ *engine.Object[RecordSet]) ([]engine.Notice, error) {
	switch {
	case decision.Action == engine.ActionDelete:
		return d.adviseOfDelete(ctx, want, decision.Owner)
	case decision.Action == engine.ActionAdopt && decision.Ownership == engine.Unmarked && decision.Reason != engine.ReasonRestore:
		return d.adviseOfAdoption(ctx, want)
	default:
		return d.adviseOfZone(ctx, decision, want.Zone)
	}
}

// adviseOfDelete is for a zone file in another state. One in this state fails the plan.
func (d recordSetDriver) adviseOfDelete(ctx context.Context, want RecordSetSpec, owner string) ([]engine.Notice, error) {
	marks, err := d.zoneMarks(ctx, want.Zone)
	for _, m := range marks {
		if holder, _ := mark.Parse(m.holder); m.inherited && holder.Owner == owner {
			return []engine.Notice{{
				Summary: "Record set will be deleted, and may be in a zone file",
				Detail: fmt.Sprintf("%s has adopted record sets from this owner's single resources without rewriting their markers. If its file lists %s, "+
					"drop this resource with a removed block that has destroy = false.", m.holder, want),
			}}, nil
		}
	}
	if azure.Forbidden(err) {
		return nil, nil
	}
	return nil, err
}

// zoneMarks returns the marks of a zone's collections, in the order of their names.
func (s *Service) zoneMarks(ctx context.Context, zone ZoneID) (marks []zoneMark, err error) {
	soa, err := s.view(zone).records.observe(ctx, soaKey, true, false, func() (*engine.Object[RecordSet], error) { return s.getRecordSet(ctx, zone.soa()) })
	if soa == nil {
		return nil, err
	}
	byName := marksOn(soa)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		marks = append(marks, byName[name])
	}
	return marks, nil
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
	marks, err := d.zoneMarks(ctx, want.Zone)
	for _, m := range marks {
		if m.unmarked {
			return []engine.Notice{{
				Summary: "Record set may be in another resource's zone file",
				Detail:  fmt.Sprintf("%s has adopted record sets of this zone without marking them. Check that its file lacks %s.", m.holder, want),
			}}, nil
		}
	}
	var zone *engine.Object[Zone]
	if err == nil {
		zone, err = d.knownZone(ctx, want.Zone)
	}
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
