package privatedns

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// A collection's mark has no room to say which record sets it has adopted without a write. So while a zone has such a
// mark, nobody else takes an unmarked record set in it. In a race, the collection lists the zone again after writing
// its mark, and the other side reads the marks again after writing its marker, so at least one sees the other.

const reasonMayBeAdopted engine.Reason = "a zone file may have adopted the record set"

// adopterAmong returns a collection other than own that holds unmarked record sets, or nil.
func adopterAmong(collections map[string]*foundCollection, own string) *foundCollection {
	for _, name := range slices.Sorted(maps.Keys(collections)) {
		if name != own && collections[name].unmarked {
			return collections[name]
		}
	}
	return nil
}

func (s *Service) observeSOA(ctx context.Context, zone ZoneID, shared bool) (*engine.Object[RecordSet], error) {
	return s.view(zone).records.observe(ctx, soaKey, shared, true, func() (*engine.Object[RecordSet], error) { return s.getRecordSet(ctx, zone.soa()) })
}

func (d recordSetDriver) adopter(ctx context.Context, zone ZoneID, shared bool) (found *foundCollection, _ error) {
	soa, err := d.observeSOA(ctx, zone, shared)
	switch {
	case soa != nil:
		found = adopterAmong(findCollections([]*engine.Object[RecordSet]{soa}), d.collection)
	case azure.Forbidden(err):
		// A role can cover single record sets and not the SOA. The plan warns of that.
		err = nil
	}
	return found, err
}

// yieldToAdopter puts a record set back as it was if a collection has adopted it while it was being written.
func (d recordSetDriver) yieldToAdopter(ctx context.Context, before, after *engine.Object[RecordSet]) error {
	adopter, err := d.adopter(ctx, before.Live.ID.Zone, false)
	if adopter == nil {
		return err
	}
	if _, err := d.putRecordSet(ctx, before.Live.ID, before.Live.wire, ifUnchanged(after.Observation)); err != nil {
		return err
	}
	return retry.Conflict(errors.New(string(reasonMayBeAdopted)))
}

// Amend implements [engine.Amender] for a record set that a collection may have adopted.
func (recordSetDriver) Amend(_ engine.Situation, d engine.Decision, set *engine.Object[RecordSet]) engine.Decision {
	if d.Ownership != engine.Unmarked || set.Live.adopter == nil {
		return d
	}
	switch zone, adopter := set.Live.ID.Zone, set.Live.adopter; d.Action {
	case engine.ActionDelete:
		return d.With(engine.ActionNothing, engine.ReasonNotOurs)
	case engine.ActionAdopt:
		d = d.With(engine.ActionRefuse, reasonMayBeAdopted)
		d.Notice = &engine.Notice{
			Summary: "Record set may belong to a zone file",
			Detail: fmt.Sprintf("%s has adopted record sets of zone %s without marking them, so nobody else can take one that is unmarked. "+
				"First apply write_markers = true on that resource. If it is in no state any more, import it and do that:\n\n%s",
				adopter.holder, zone, importCollection(CollectionID{zone, adopter.name})),
		}
	}
	return d
}

func importCollection(id CollectionID) string {
	return fmt.Sprintf("  import {\n    to = reconcile_private_dns_records.<name>\n    id = %q\n  }", id.ImportID())
}
