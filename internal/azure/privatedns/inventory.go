package privatedns

import (
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// ListZones returns a subscription's zones without their SOAs, which cost a request each.
func (s *Service) ListZones(subscription string, repeat retry.Func) ([]*engine.Object[Zone], error) {
	return collect(s.zonePages(subscription, ""), repeat)
}
