package dns

import (
	"context"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/provider/inventory"
	"terraform-provider-reconcile/internal/retry"
)

// Inventory implements [inventory.Family].
func (f *family) Inventory() inventory.Backend {
	return inventory.Backend{
		Variables: []string{"ARM_SUBSCRIPTION_ID"}, Search: f.search, Forbidden: azure.Forbidden, Absent: azure.NotFound,
	}
}

func (f *family) search(ctx context.Context, search *inventory.Search) error {
	subscriptions := search.Subscriptions
	if len(subscriptions) == 0 {
		own, err := f.service.Subscription()
		if err != nil {
			return err
		}
		subscriptions = []string{own}
	}
	for _, subscription := range subscriptions {
		var zones []*engine.Object[privatedns.Zone]
		if err := search.Try(ctx, "the private DNS zones of subscription "+subscription, func(repeat retry.Func) (err error) {
			zones, err = f.service.ListZones(subscription, repeat)
			return err
		}); err != nil {
			return err
		}
		// Each zone is listed apart, so that one that is forbidden hides no other.
		for _, zone := range zones {
			for _, listing := range search.Listings {
				if listing.TypeName() == "reconcile_private_dns_zone" {
					search.Add(listing.TypeName(), adapter.Found{Observation: &zone.Observation, Name: zone.Live.ID.String()})
				} else {
					search.List(ctx, listing, map[string]string{"zone_id": zone.ID}, "zone "+zone.Live.ID.String())
				}
			}
		}
	}
	return nil
}
