package privatedns

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
)

// apiVersion is the one that the SDK's clients send.
const apiVersion = "2024-06-01"

// recordSetPage is read in one pass. The SDK's own types decode each level again for every level above it,
// which takes more than half as long as Azure does to send the page.
type recordSetPage struct {
	Value    []*listedRecordSet
	NextLink *string
}

type listedRecordSet struct {
	Name, Type string
	Etag       *string
	Properties *plainProperties
}

// plainProperties has the fields of the SDK's type, which are named as in the JSON, and not its decoder.
type plainProperties armprivatedns.RecordSetProperties

// recordSetPages lists the record sets of one type, or all of them with the SOA.
func (s *Service) recordSetPages(zone ZoneID, only Type) pages[RecordSet] {
	escaped := ZoneID{url.PathEscape(zone.Subscription), url.PathEscape(zone.Group), url.PathEscape(zone.Name)}
	return inZone(s, zone, func(ctx context.Context, top *int32, link string) ([]*engine.Object[RecordSet], string, error) {
		if _, err := s.clients(ctx, zone.Subscription); err != nil {
			return nil, "", err
		}
		query := url.Values{"api-version": {apiVersion}}
		if top != nil {
			query.Set("$top", strconv.Itoa(int(*top)))
		}
		first := escaped.ImportID() + "/" + string(cmp.Or(only, "ALL")) + "?" + query.Encode()
		page, err := azure.PageAt[recordSetPage](ctx, s.connection, first, link)
		if err != nil {
			return nil, "", err
		}
		return readPage(page.Value, page.NextLink, func(listed listedRecordSet) (*engine.Object[RecordSet], error) {
			id := RecordSetID{Zone: zone, Type: Type(strings.ToUpper(path.Base(listed.Type))), Name: listed.Name}
			return readRecordSet(id, armprivatedns.RecordSet{Etag: listed.Etag, Properties: (*armprivatedns.RecordSetProperties)(listed.Properties)})
		})
	})
}
