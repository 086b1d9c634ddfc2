package privatedns

import (
	"context"
	"slices"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
)

// Scope is where to search: one zone if Name is set, else a resource group if Group is, else a subscription.
type Scope = ZoneID

// FindZones returns the zones of a resource group or subscription, each with its SOA.
func (s *Service) FindZones(scope Scope, retry engine.RetryFunc) ([]*engine.Object[Zone], error) {
	zones, err := collect(s.zonePages(scope.Subscription, scope.Group), retry)
	if err != nil {
		return nil, err
	}
	for _, zone := range zones {
		err := retry(func(ctx context.Context) (err error) {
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
func (s *Service) FindLinks(scope Scope, retry engine.RetryFunc) ([]*engine.Object[Link], error) {
	return findWithin(s, scope, retry, s.linkPages)
}

// FindRecordSets returns the record sets of every zone in scope, of one type if that is given. SOAs
// belong to their zones and are left out.
func (s *Service) FindRecordSets(scope Scope, only Type, retry engine.RetryFunc) ([]*engine.Object[RecordSet], error) {
	sets, err := findWithin(s, scope, retry, func(zone ZoneID) pages[RecordSet] { return s.recordSetPages(zone, only) })
	return slices.DeleteFunc(sets, func(set *engine.Object[RecordSet]) bool { return set.Live.ID.Type == soaType }), err
}

func findWithin[L any](s *Service, scope Scope, retry engine.RetryFunc, of func(ZoneID) pages[L]) ([]*engine.Object[L], error) {
	if scope.Name != "" {
		return collect(of(scope), retry)
	}
	zones, err := collect(s.zonePages(scope.Subscription, scope.Group), retry)
	if err != nil {
		return nil, err
	}
	var all []*engine.Object[L]
	for _, zone := range zones {
		objects, err := collect(of(zone.Live.ID), retry)
		// A zone may have gone since it was listed.
		if err != nil && !azure.NotFound(err) {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

func collect[L any](fetch pages[L], retry engine.RetryFunc) ([]*engine.Object[L], error) {
	list := cursor[L]{fetch: fetch}
	err := retry(list.finish)
	return list.objects, err
}
