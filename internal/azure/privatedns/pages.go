package privatedns

import (
	"context"
	"errors"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// pageSize is the most that Private DNS puts on a page.
const pageSize = 1000

// pages fetches the page at a link, or the first, and returns the link to the next.
type pages[L any] func(ctx context.Context, link string) ([]*engine.Object[L], string, error)

// cursor is a list being read. After an error it goes on from the page that failed.
type cursor[L any] struct {
	fetch   pages[L]
	objects []*engine.Object[L]
	next    string
	done    bool
}

func (c *cursor[L]) finish(ctx context.Context) error {
	for !c.done {
		objects, next, err := c.fetch(ctx, c.next)
		if err != nil {
			return err
		}
		c.objects, c.next, c.done = append(c.objects, objects...), next, next == ""
	}
	return nil
}

// readPage converts a page's items.
func readPage[W, L any](items []*W, next *string, read func(W) (*engine.Object[L], error)) ([]*engine.Object[L], string, error) {
	if items == nil {
		// An empty list is [], so this is not one, and must not pass for a zone with nothing in it.
		return nil, "", retry.Transient(errors.New("the answer is not a list"))
	}
	objects := make([]*engine.Object[L], len(items))
	for i, item := range items {
		var err error
		if objects[i], err = read(deref(item)); err != nil {
			return nil, "", err
		}
	}
	return objects, deref(next), nil
}

// zonePages lists a resource group's zones, or a subscription's if group is empty.
func (s *Service) zonePages(subscription, group string) pages[Zone] {
	return func(ctx context.Context, link string) ([]*engine.Object[Zone], string, error) {
		clients, err := s.clients(ctx, subscription)
		if err != nil {
			return nil, "", err
		}
		var list armprivatedns.PrivateZoneListResult
		if zones := clients.NewPrivateZonesClient(); group == "" {
			page, failure := azure.Page(ctx, zones.NewListPager(nil), link)
			list, err = page.PrivateZoneListResult, failure
		} else {
			page, failure := azure.Page(ctx, zones.NewListByResourceGroupPager(group, nil), link)
			list, err = page.PrivateZoneListResult, failure
		}
		if err != nil {
			return nil, "", err
		}
		return readPage(list.Value, list.NextLink, func(wire armprivatedns.PrivateZone) (*engine.Object[Zone], error) {
			id, err := ParseZoneID(deref(wire.ID))
			if err != nil {
				return nil, err
			}
			return readZone(id, wire)
		})
	}
}

// inZone makes the pages of a list within a zone. Azure's largest page is not documented, so once that
// size is refused, lists take the default.
func inZone[L any](s *Service, zone ZoneID, fetch func(ctx context.Context, top *int32, link string) ([]*engine.Object[L], string, error)) pages[L] {
	return func(ctx context.Context, link string) ([]*engine.Object[L], string, error) {
		if !s.smallPages.Load() {
			objects, next, err := fetch(ctx, new(int32(pageSize)), link)
			if link != "" || !azure.BadRequest(err) {
				return objects, next, s.confirmed(ctx, zone, err)
			}
			s.smallPages.Store(true)
		}
		objects, next, err := fetch(ctx, nil, link)
		return objects, next, s.confirmed(ctx, zone, err)
	}
}

func (s *Service) linkPages(zone ZoneID) pages[Link] {
	return inZone(s, zone, func(ctx context.Context, top *int32, link string) ([]*engine.Object[Link], string, error) {
		clients, err := s.clients(ctx, zone.Subscription)
		if err != nil {
			return nil, "", err
		}
		options := &armprivatedns.VirtualNetworkLinksClientListOptions{Top: top}
		page, err := azure.Page(ctx, clients.NewVirtualNetworkLinksClient().NewListPager(zone.Group, zone.Name, options), link)
		if err != nil {
			return nil, "", err
		}
		return readPage(page.Value, page.NextLink, func(wire armprivatedns.VirtualNetworkLink) (*engine.Object[Link], error) {
			return readLink(LinkID{Zone: zone, Name: deref(wire.Name)}, wire)
		})
	})
}
