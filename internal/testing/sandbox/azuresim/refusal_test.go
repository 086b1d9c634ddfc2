package azuresim_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

// repeat joins n copies of a format that takes a number.
func repeat(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func recordsOf(field, items string) string {
	return `{"properties":{"ttl":60,"` + field + `":[` + items + `]}}`
}

func addresses(n int) string { return recordsOf("aRecords", repeat(n, `{"ipv4Address":"10.0.0.%d"}`)) }
func tagged(n int) string    { return `{"location":"global","tags":{` + repeat(n, `"k%d":"v"`) + `}}` }

// text is one TXT record of the given size, in strings of the given size.
func text(size, stringSize int) string {
	var parts []string
	for ; size > 0; size -= stringSize {
		parts = append(parts, strings.Repeat("x", min(size, stringSize)))
	}
	return recordsOf("txtRecords", `{"value":["`+strings.Join(parts, `","`)+`"]}`)
}

func TestRefusedRequestsChangeNothing(t *testing.T) {
	zone, links := zoneID("corp.internal"), zoneID("corp.internal")+"/virtualNetworkLinks/"
	const get, put, patch, del = http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete
	for name, tc := range map[string]struct {
		method, url, body string
		status            int
		code              string
	}{
		"unknown subscription":    {get, azuresim.ZoneID("other", "sandbox", "a.b"), "", 404, "SubscriptionNotFound"},
		"unknown group":           {put, azuresim.ZoneID(azuresim.SubscriptionID, "other", "a.b"), global, 404, "ResourceGroupNotFound"},
		"no API version":          {get, zone + "?a=b", "", 400, "MissingApiVersionParameter"},
		"unknown API version":     {get, zone + "?api-version=2017-01-01", "", 400, "NoRegisteredProviderFound"},
		"another kind":            {get, azuresim.VirtualNetworkID(azuresim.SubscriptionID, "sandbox", "hub"), "", 400, "InvalidResourceType"},
		"delete of a list":        {del, zone + "/A", "", 405, "MethodNotAllowed"},
		"broken JSON":             {put, zone, "{", 400, "InvalidRequestContent"},
		"no location":             {put, zone, "{}", 400, "LocationRequired"},
		"a region":                {put, zone, `{"location":"westeurope"}`, 400, "LocationNotAvailableForResourceType"},
		"one label":               {put, zoneID("corp"), global, 400, "BadRequest"},
		"35 labels":               {put, zoneID(strings.Repeat("a.", 34) + "a"), global, 400, "BadRequest"},
		"final dot":               {put, zoneID("a.b."), global, 400, "BadRequest"},
		"16 tags":                 {put, zone, tagged(16), 400, "BadRequest"},
		"slash in a tag key":      {put, zone, `{"location":"global","tags":{"a/b":""}}`, 400, "InvalidTagNameCharacters"},
		"patch of no zone":        {patch, zoneID("a.b"), "{}", 404, "ResourceNotFound"},
		"long link name":          {put, links + strings.Repeat("a", 81), linkTo("spoke", false), 400, "BadRequest"},
		"link without a network":  {put, links + "spoke", global, 400, "LinkedInvalidPropertyId"},
		"link to another network": {put, links + "hub", linkTo("spoke", false), 400, "BadRequest"},
		"link without a zone":     {put, zoneID("a.b") + "/virtualNetworkLinks/hub", linkTo("hub", false), 404, "ParentResourceNotFound"},
		"policy in a plain zone":  {patch, links + "hub", `{"properties":{"resolutionPolicy":"NxDomainRedirect"}}`, 400, "BadRequest"},
		"CNAME beside A":          {put, zone + "/CNAME/www", alias, 409, "Conflict"},
		"A beside CNAME":          {put, zone + "/A/alias", address, 409, "Conflict"},
		"CNAME at the apex":       {put, zone + "/CNAME/@", alias, 409, "Conflict"},
		"21 records":              {put, zone + "/A/www", addresses(21), 409, "Conflict"},
		"bad address":             {put, zone + "/A/www", recordsOf("aRecords", `{"ipv4Address":"::1"}`), 400, "BadRequest"},
		"records of another type": {put, zone + "/AAAA/www", address, 400, "BadRequest"},
		"NS":                      {put, zone + "/NS/www", address, 400, "BadRequest"},
		"no TTL":                  {put, zone + "/A/www", `{"properties":{}}`, 400, "BadRequest"},
		"bad record name":         {put, zone + "/A/a..b", address, 400, "BadRequest"},
		"long TXT string":         {put, zone + "/TXT/www", text(256, 256), 400, "BadRequest"},
		"large TXT set":           {put, zone + "/TXT/www", text(4097, 255), 400, "BadRequest"},
		"delete of the SOA":       {del, zone + "/SOA/@", "", 400, "BadRequest"},
		"patch of no record":      {patch, zone + "/A/none", address, 404, "NotFound"},
		"page of 1,001":           {get, zone + "/ALL?api-version=2024-06-01&$top=1001", "", 400, "BadRequest"},
		"empty page":              {get, zone + "/ALL?api-version=2024-06-01&$top=0", "", 400, "BadRequest"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, azuresim.Switches{})
			c.zone("corp.internal")
			c.put(zone+"/A/www", address).is(201, "")
			c.put(zone+"/CNAME/alias", alias).is(201, "")
			c.succeeds(c.put(links+"hub", linkTo("hub", false)))
			before := c.Snapshot()
			c.do(tc.method, tc.url, tc.body).is(tc.status, tc.code)
			if diff := cmp.Diff(before, c.Snapshot()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestValuesAtTheLimitsAreAccepted(t *testing.T) {
	c := newClient(t, azuresim.Switches{})
	zone := zoneID(strings.Repeat("a.", 33) + "a")
	c.succeeds(c.put(zone, tagged(15)))
	c.succeeds(c.put(zone+"/virtualNetworkLinks/"+strings.Repeat("a", 80), linkTo("hub", false)))
	c.put(zone+"/A/*.www", addresses(20)).is(201, "")
	c.put(zone+"/TXT/@", text(4096, 255)).is(201, "")
}

func TestForbiddenScopeRefusesOnlyItsOwnRequests(t *testing.T) {
	c := newClient(t, azuresim.Switches{})
	zone, neighbour := c.zone("corp.internal"), c.zone("corp.internal.eu")
	allow := c.Forbid(zone)
	c.get(zone+"/A/www").is(403, "AuthorizationFailed")
	c.get(neighbour).is(200, "")
	allow()
	c.Forbid(zone, http.MethodPut)
	c.get(zone).is(200, "")
	c.put(zone+"/A/www", address).is(403, "AuthorizationFailed")
}
