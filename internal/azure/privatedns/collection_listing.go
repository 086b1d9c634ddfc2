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

// listZone returns a zone's record sets. A list lags behind writes, so it alone does not decide that one of
// the expected sets is gone.
func (s *Service) listZone(ctx context.Context, zone ZoneID, expected []string, specs map[string]RecordSetSpec) ([]*engine.Object[RecordSet], error) {
	sets, err := s.view(zone).records.current(ctx)
	if err != nil {
		return nil, err
	}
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
	sets = slices.Clip(sets)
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
func (s *Service) FindCollections(scope Scope, repeat retry.Func) ([]*engine.Object[CollectionID], error) {
	var found []*engine.Object[CollectionID]
	_, err := findWithin(s, scope, repeat, func(zone ZoneID) pages[RecordSet] { return s.recordSetPages(zone, "") },
		func(sets []*engine.Object[RecordSet]) []*engine.Object[RecordSet] {
			collections := findCollections(sets)
			for _, name := range slices.Sorted(maps.Keys(collections)) {
				object := &engine.Object[CollectionID]{Observation: *collections[name].observation(), Live: CollectionID{sets[0].Live.ID.Zone, name}}
				object.ID = object.Live.ImportID()
				found = append(found, object)
			}
			return nil
		})
	return found, err
}
