package privatedns

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
)

// SOASettings is the part of an SOA that can be written. In a spec, a nil field is left as it is.
type SOASettings struct {
	Email                                               *string
	TTL, RefreshTime, RetryTime, ExpireTime, MinimumTTL *int64
}

// DefaultSOA is what a new zone has.
var DefaultSOA = SOASettings{
	Email: new("azureprivatedns-host.microsoft.com"), TTL: new(int64(3600)),
	RefreshTime: new(int64(3600)), RetryTime: new(int64(300)), ExpireTime: new(int64(2419200)), MinimumTTL: new(int64(10)),
}

// SOA is a zone's SOA as Azure holds it.
type SOA struct {
	SOASettings
	set *engine.Object[RecordSet]
}

// CheckEmail reports why an SOA cannot have the contact address.
func CheckEmail(email string) error {
	if user, domain, found := strings.Cut(email, "@"); found {
		return fmt.Errorf("an SOA writes its contact with a dot for the @: write %q", user+"."+domain)
	}
	if !isDomain(strings.TrimSuffix(email, ".")) {
		return fmt.Errorf("%q is not a contact in the form of a domain name, such as hostmaster.corp.internal", email)
	}
	return nil
}

// SameDomain reports whether two spellings are of one domain name.
func SameDomain(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(a, "."), strings.TrimSuffix(b, "."))
}

func (s *Service) getSOA(ctx context.Context, zone ZoneID) (*SOA, error) {
	set, err := s.getRecordSet(ctx, zone.soa())
	if err != nil {
		return nil, err
	}
	r := deref(set.Live.wire.SoaRecord)
	return &SOA{set: set, SOASettings: SOASettings{
		Email: r.Email, TTL: &set.Live.TTL, RefreshTime: r.RefreshTime, RetryTime: r.RetryTime, ExpireTime: r.ExpireTime, MinimumTTL: r.MinimumTTL,
	}}, nil
}

func (s *Service) putSOA(ctx context.Context, zone ZoneID, want SOASettings, live *SOA) error {
	wire := live.set.Live.wire
	r := deref(wire.SoaRecord)
	wire.TTL = cmp.Or(want.TTL, live.TTL)
	wire.SoaRecord = &armprivatedns.SoaRecord{
		Host: r.Host, SerialNumber: r.SerialNumber, Email: cmp.Or(want.Email, r.Email),
		RefreshTime: cmp.Or(want.RefreshTime, r.RefreshTime), RetryTime: cmp.Or(want.RetryTime, r.RetryTime),
		ExpireTime: cmp.Or(want.ExpireTime, r.ExpireTime), MinimumTTL: cmp.Or(want.MinimumTTL, r.MinimumTTL),
	}
	_, err := s.putRecordSet(ctx, zone.soa(), wire, ifUnchanged(live.set.Observation))
	return err
}

// diffSOA does not count a default as something that anyone meant, so a run that died between making
// the zone and writing its SOA can be resumed.
func diffSOA(want *SOASettings, live *SOA) []diff.Change {
	if want == nil || live == nil {
		return nil
	}
	var changes []diff.Change
	if email := deref(live.Email); want.Email != nil && !SameDomain(*want.Email, email) {
		changes = append(changes, diff.Change{
			Field: "soa.email", From: strconv.Quote(email), To: strconv.Quote(*want.Email), Overwrites: !SameDomain(email, *DefaultSOA.Email),
		})
	}
	number := func(field string, want, live, initial *int64) {
		if want != nil && *want != deref(live) {
			changes = append(changes, diff.Change{
				Field: "soa." + field, From: strconv.FormatInt(deref(live), 10), To: strconv.FormatInt(*want, 10), Overwrites: deref(live) != *initial,
			})
		}
	}
	number("ttl", want.TTL, live.TTL, DefaultSOA.TTL)
	number("refresh_time", want.RefreshTime, live.RefreshTime, DefaultSOA.RefreshTime)
	number("retry_time", want.RetryTime, live.RetryTime, DefaultSOA.RetryTime)
	number("expire_time", want.ExpireTime, live.ExpireTime, DefaultSOA.ExpireTime)
	number("minimum_ttl", want.MinimumTTL, live.MinimumTTL, DefaultSOA.MinimumTTL)
	return changes
}
