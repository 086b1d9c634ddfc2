package privatedns

import (
	"context"
	"errors"
	"maps"
	"slices"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// fewMissing is how many absent record sets are read one by one without first asking whether the list is whole.
const fewMissing = 20

var soaKey = ZoneID{}.soa().Key()

func (id ZoneID) soa() RecordSetID { return RecordSetID{Zone: id, Type: soaType, Name: Apex} }

// mostEdits is how many record sets an update may change without listing the zone.
const mostEdits = 20

// edits returns the keys of the record sets that an update changes, if they are few and it does nothing else. Such an
// update can clash with nothing else in the zone, of which a listing may take 25 requests in a row.
func edits(request collectionRequest) (keys []string) {
	want, memory := request.Spec, request.Record.Members
	if request.Applied == nil || memory == nil || !memory.Settled || request.Policy.Paused {
		return nil
	}
	applied := *request.Applied
	if len(want.Sets) != len(applied.Sets) || want.Unlisted != applied.Unlisted || want.WriteMarkers != applied.WriteMarkers {
		return nil
	}
	for key, set := range want.Sets {
		if was, ok := applied.Sets[key]; !ok {
			return nil
		} else if was.TTL != set.TTL || !slices.Equal(was.Records, set.Records) {
			keys = append(keys, key)
		}
	}
	if len(keys) > mostEdits {
		return nil
	}
	return keys
}

// readSets returns the SOA and those of some record sets that exist. It returns nothing if there is no SOA.
func (s *Service) readSets(ctx context.Context, want CollectionSpec, keys []string) ([]*engine.Object[RecordSet], error) {
	soa, err := s.observeSOA(ctx, want.Zone, true)
	if soa == nil {
		return nil, err
	}
	sets := []*engine.Object[RecordSet]{soa}
	for _, key := range keys {
		if set, err := s.observeRecordSet(ctx, want.Sets[key].RecordSetID, true, true); err != nil {
			return nil, err
		} else if set != nil {
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// listZone returns a zone's record sets. A list lags behind writes, so it alone does not decide that one of
// the expected sets is gone.
func (s *Service) listZone(ctx context.Context, zone ZoneID, expected []string, specs map[string]RecordSetSpec) ([]*engine.Object[RecordSet], error) {
	view := s.view(zone)
	sets, err := view.records.current(ctx)
	if err != nil {
		return nil, err
	}
	sets = slices.DeleteFunc(sets, func(set *engine.Object[RecordSet]) bool { return view.deleted.Load(set.Version) })
	listed := make(map[string]bool, len(sets))
	for _, set := range sets {
		listed[set.Live.ID.Key()] = true
	}
	var missing []RecordSetID
	for _, key := range expected {
		if spec, ok := specs[key]; ok && !listed[key] {
			missing = append(missing, spec.RecordSetID)
		}
	}
	if len(missing) > fewMissing {
		if counted, err := s.getZone(ctx, zone); err == nil && counted.Live.RecordSets <= int64(len(sets)) {
			missing = nil
		}
	}
	if !listed[soaKey] {
		missing = append(missing, zone.soa())
	}
	for _, id := range missing {
		set, err := s.getRecordSet(ctx, id)
		switch {
		case err == nil:
			sets = append(sets, set)
		case !azure.NotFound(err) || azure.ParentNotFound(err):
			return nil, err
		case id.Type == soaType:
			return nil, retry.Transient(errors.New("the zone shows, but its SOA does not"))
		}
	}
	return withRegistry(sets), nil
}

// FindCollections returns the collections of every zone in scope, each with its holder's marker.
func (s *Service) FindCollections(scope Scope, repeat retry.Func) ([]*engine.Object[Collection], error) {
	var found []*engine.Object[Collection]
	_, err := findWithin(s, scope, repeat, func(zone ZoneID) pages[RecordSet] { return s.recordSetPages(zone, "") },
		func(sets []*engine.Object[RecordSet]) []*engine.Object[RecordSet] {
			collections := findCollections(sets)
			for _, name := range slices.Sorted(maps.Keys(collections)) {
				c := collections[name]
				object := &engine.Object[Collection]{Observation: *c.observation(), Live: Collection{}}
				object.ID = CollectionID{sets[0].Live.ID.Zone, name}.ImportID()
				for _, set := range withRegistry(sets) {
					if set.Live.ID.Type != soaType && c.mayHave(set) {
						object.Live[set.Live.ID.Key()] = &set.Live
					}
				}
				found = append(found, object)
			}
			return nil
		})
	return found, err
}
