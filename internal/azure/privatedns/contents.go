package privatedns

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// longestList keeps the refusal to delete a full zone readable.
const longestList = 30

// occupant is a link or record set that stands in the way of its zone's delete.
type occupant struct {
	engine.Observation
	name string
	// get reads the occupant itself, for its error.
	get func(context.Context, *Service) error
}

// owner returns whose the occupant is, or nothing.
func (o occupant) owner() string {
	_, owner := engine.Owners{}.OwnershipOf(&o.Observation)
	return owner
}

func (o occupant) String() string {
	if o.owner() == "" {
		return o.name + ", unmarked"
	}
	return fmt.Sprintf("%s, owned by %q", o.name, o.owner())
}

func linkOccupants(links []*engine.Object[Link]) []occupant {
	var found []occupant
	for _, link := range links {
		if link.Phase != engine.Terminating {
			found = append(found, occupant{link.Observation, "link " + link.Live.ID.Name, func(ctx context.Context, s *Service) error {
				_, err := linkDriver{s}.get(ctx, link.Live.ID)
				return err
			}})
		}
	}
	return found
}

// recordOccupants leaves out what Azure itself put in the zone.
func recordOccupants(sets []*engine.Object[RecordSet]) []occupant {
	var found []occupant
	for _, set := range sets {
		if id := set.Live.ID; id.Type != soaType && !set.Live.AutoRegistered {
			found = append(found, occupant{set.Observation, fmt.Sprintf("%s record set %s", id.Type, id.Name), func(ctx context.Context, s *Service) error {
				_, err := s.getRecordSet(ctx, id)
				return err
			}})
		}
	}
	return found
}

func notOf(owner string, occupants []occupant) []occupant {
	return slices.DeleteFunc(slices.Clone(occupants), func(o occupant) bool { return o.owner() == owner })
}

func bullets(occupants []occupant) string {
	var text strings.Builder
	for _, o := range occupants[:min(len(occupants), longestList)] {
		fmt.Fprintf(&text, "\n  - %s", o)
	}
	if more := len(occupants) - longestList; more > 0 {
		fmt.Fprintf(&text, "\n  - and %d more", more)
	}
	return text.String()
}

func wayOut(links, records []occupant) string {
	const detach = `To leave the zone in place instead, apply on_destroy = "detach" first.`
	switch {
	case len(records) == 0:
		return "Have the links removed; force_destroy does not cover them. " + detach
	case len(links) == 0:
		return "Have the record sets removed, or apply force_destroy = true first to delete them with the zone. " + detach
	default:
		return "Have them removed. Applying force_destroy = true first covers the record sets, but never the links. " + detach
	}
}

// checkEmpty refuses the delete of a zone that holds anything, which Azure would delete with it. It
// lists afresh, since what it does not see is lost.
func (d zoneDriver) checkEmpty(ctx context.Context, want ZoneSpec, zone *engine.Object[Zone]) error {
	linkList, recordList := cursor[Link]{fetch: d.linkPages(want.ZoneID)}, cursor[RecordSet]{fetch: d.recordSetPages(want.ZoneID, "")}
	err := linkList.finish(ctx)
	if err == nil && !want.ForceDestroy {
		err = recordList.finish(ctx)
	}
	if err != nil {
		return err
	}
	links, records := linkOccupants(linkList.objects), recordOccupants(recordList.objects)
	if all := slices.Concat(links, records); len(all) > 0 {
		refusal := errors.New("it was not deleted, because it still holds:" + bullets(all) + "\n" + wayOut(links, records))
		if len(notOf(occupant{Observation: zone.Observation}.owner(), all)) > 0 {
			return refusal
		}
		// They are our owner's, so this run may be deleting them, or the list may not have caught up.
		if azure.NotFound(all[0].get(ctx, d.Service)) {
			return retry.Transient(fmt.Errorf("the zone still lists its %s, which has been deleted", all[0].name))
		}
		return retry.Blocked(refusal)
	}
	if listed := int64(len(recordList.objects)); !want.ForceDestroy && zone.Live.RecordSets > listed {
		return retry.Transient(fmt.Errorf("the zone counts %d record sets and lists only %d, so it may not be empty", zone.Live.RecordSets, listed))
	}
	return nil
}

// Advise warns a plan that destroys the zone of what others have put in it.
func (d zoneDriver) Advise(ctx context.Context, decision engine.Decision, want ZoneSpec, zone *engine.Object[Zone]) ([]engine.Notice, error) {
	if decision.Action != engine.ActionDelete || zone.Phase != engine.Ready {
		return nil, nil
	}
	view := d.view(want.ZoneID)
	allLinks, err := view.links.all(ctx)
	if err != nil {
		return nil, err
	}
	allRecords, err := view.records.all(ctx)
	if err != nil {
		return nil, err
	}
	links, records := notOf(decision.Owner, linkOccupants(allLinks)), notOf(decision.Owner, recordOccupants(allRecords))
	var notices []engine.Notice
	if want.ForceDestroy && len(records) > 0 {
		notices = append(notices, engine.Notice{
			Summary: "Destroying the zone deletes record sets that others made",
			Detail:  fmt.Sprintf("%s has force_destroy set, so these go with it:%s", want, bullets(records)),
		})
		records = nil
	}
	if all := slices.Concat(links, records); len(all) > 0 {
		notices = append(notices, engine.Notice{
			Summary: "Private DNS zone holds objects that others made",
			Detail:  fmt.Sprintf("The delete of %s will be refused while it holds:%s\n%s", want, bullets(all), wayOut(links, records)),
		})
	}
	return notices, nil
}
