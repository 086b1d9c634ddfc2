package privatedns

import (
	"context"
	"slices"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// Scope is where to search: one zone if Name is set, else a resource group if Group is, else a subscription.
type Scope = ZoneID

// FindZones returns the zones of a resource group or subscription, each with its SOA.
func (s *Service) FindZones(scope Scope, repeat retry.Func) ([]*engine.Object[Zone], error) {
	zones, err := collect(s.zonePages(scope.Subscription, scope.Group), repeat)
	if err != nil {
		return nil, err
	}
	for _, zone := range zones {
		err := repeat(func(ctx context.Context) (err error) {
			zone.Live.SOA, err = s.getSOA(ctx, zone.Live.ID)
			return err
		})
		if err != nil && !azure.NotFound(err) {
			return nil, err
		}
	}
	return zones, nil
}

// FindLinks returns the links of every zone in scope.
func (s *Service) FindLinks(scope Scope, repeat retry.Func) ([]*engine.Object[Link], error) {
	return findWithin(s, scope, repeat, s.linkPages, slices.Clone)
}

// FindRecordSets returns the record sets of every zone in scope, of one type if that is given. SOAs
// belong to their zones and are left out.
func (s *Service) FindRecordSets(scope Scope, only Type, repeat retry.Func) ([]*engine.Object[RecordSet], error) {
	// Every type is listed, since a TXT record set can say whose another is.
	sets, err := findWithin(s, scope, repeat, func(zone ZoneID) pages[RecordSet] { return s.recordSetPages(zone, "") }, withHolders)
	return slices.DeleteFunc(sets, func(set *engine.Object[RecordSet]) bool {
		return set.Live.ID.Type == soaType || only != "" && set.Live.ID.Type != only
	}), err
}

// findWithin passes each zone's list through finish.
func findWithin[L any](s *Service, scope Scope, repeat retry.Func, of func(ZoneID) pages[L],
	finish func([]*engine.Object[L]) []*engine.Object[L],
) ([]*engine.Object[L], error) {
	if scope.Name != "" {
		objects, err := collect(of(scope), repeat)
		return finish(objects), err
	}
	zones, err := collect(s.zonePages(scope.Subscription, scope.Group), repeat)
	if err != nil {
		return nil, err
	}
	var all []*engine.Object[L]
	for _, zone := range zones {
		objects, err := collect(of(zone.Live.ID), repeat)
		// A zone may have gone since it was listed.
		if err != nil && !azure.NotFound(err) {
			return nil, err
		}
		all = append(all, finish(objects)...)
	}
	return all, nil
}

func collect[L any](fetch pages[L], repeat retry.Func) ([]*engine.Object[L], error) {
	list := cursor[L]{fetch: fetch}
	err := repeat(list.finish)
	return list.objects, err
}
