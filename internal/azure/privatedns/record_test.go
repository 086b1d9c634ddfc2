package privatedns_test

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/azure/privatedns"
)

var spellings = []struct {
	kind privatedns.Type
	a, b string
	same bool
}{
	{privatedns.A, " 10.0.0.4 ", "10.0.0.4", true},
	{privatedns.AAAA, "FD00:0000:0:0:0:0:0:0001", "fd00::1", true},
	{privatedns.AAAA, "::ffff:a00:4", "::FFFF:10.0.0.4", true},
	{privatedns.CNAME, "API.Corp.Internal.", "api.corp.internal", true},
	{privatedns.PTR, "host.example.", "host.example", true},
	{privatedns.MX, "010 \t mail.example.", "10 mail.example", true},
	{privatedns.SRV, "1  5  443  API.example.", "1 5 443 api.example", true},
	{privatedns.MX, "10 mail.example", "20 mail.example", false},
	{privatedns.SRV, "1 5 443 api.example", "5 1 443 api.example", false},
	{privatedns.TXT, "Text", "text", false},
	{privatedns.TXT, "a  b", "a b", false},
	{privatedns.TXT, "example.", "example", false},
}

func TestValuesAreComparedByMeaning(t *testing.T) {
	for _, c := range spellings {
		if got := c.kind.Same([]string{c.a}, []string{c.b}); got != c.same || c.kind.Check(c.a) != nil {
			t.Errorf("%s %q and %q: got same = %t and %v", c.kind, c.a, c.b, got, c.kind.Check(c.a))
		}
	}
	if !privatedns.AAAA.Same([]string{"fd00::2", "fd00::1", "FD00::1"}, []string{"fd00::1", "fd00::2"}) {
		t.Error("order and repeats count as a difference")
	}
}

var badValues = map[privatedns.Type][]string{
	privatedns.A:     {"", "10.0.0.256", "10.0.0.04", "10.0.0.0/24", "fd00::1", "::ffff:10.0.0.4", "10.0.0.4 10.0.0.5"},
	privatedns.AAAA:  {"10.0.0.4", "fe80::1%eth0"},
	privatedns.CNAME: {".", "https://api.example", "a..example", strings.Repeat("a", 64) + ".example"},
	privatedns.MX:    {"mail.example", "65536 mail.example", "-1 mail.example"},
	privatedns.SRV:   {"1 5 api.example", "api.example 1 5 443"},
}

func TestABadValueIsRefusedWithTheFormThatIsExpected(t *testing.T) {
	for kind, values := range badValues {
		for _, value := range values {
			mentions(t, kind.Check(value), "such as")
		}
	}
}

func FuzzRecordValue(f *testing.F) {
	for _, c := range spellings {
		f.Add(c.a)
	}
	for _, values := range badValues {
		f.Add(values[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range privatedns.Types {
			meaning := kind.Meaning(text)
			if kind.Meaning(meaning) != meaning || (kind.Check(text) == nil) != (kind.Check(meaning) == nil) {
				t.Errorf("%s %q means %q, which means %q", kind, text, meaning, kind.Meaning(meaning))
			}
		}
	})
}

func TestAMalformedIDIsRefusedWithItsCause(t *testing.T) {
	zone := corp.ImportID()
	for id, want := range map[string]string{
		"api":                 "the form is /subscriptions/<subscription>/",
		zone:                  "<zone>/<type>/<name>",
		zone + "/A/":          "the form is",
		zone + "/A/..":        "the form is",
		zone + "/A/api/extra": "the form is",
		zone + "/NS/api":      `"NS" is not a record type`,
		zone + "/SOA/@":       "soa block",
		strings.Replace(zone, "privateDns", "dns", 1) + "/A/api":         "privateDnsZones",
		strings.Replace(zone, corp.Subscription, "prod", 1) + "/A/api":   "not a subscription ID",
		strings.Replace(zone, corp.Name, "corp.internal.", 1) + "/A/api": "no final dot",
	} {
		_, err := privatedns.ParseRecordSetID(id)
		mentions(t, err, want)
	}
}

func FuzzImportID(f *testing.F) {
	for _, rest := range []string{"", "/", "/a/*.apps", "/TXT/@", "/virtualNetworkLinks/hub", "/A/..", "/A/%2e%2e"} {
		f.Add(corp.ImportID() + rest)
		f.Add(strings.ToUpper(corp.ImportID() + rest))
	}
	f.Fuzz(func(t *testing.T, text string) {
		var accepted []string
		if id, err := privatedns.ParseZoneID(text); err == nil {
			accepted = append(accepted, id.ImportID())
		}
		if id, err := privatedns.ParseLinkID(text); err == nil {
			accepted = append(accepted, id.ImportID())
		}
		if id, err := privatedns.ParseRecordSetID(text); err == nil {
			accepted = append(accepted, id.ImportID())
		}
		for _, id := range accepted {
			if len(accepted) > 1 || !strings.EqualFold(id, text) || slices.Contains(strings.Split(id, "/"), "..") {
				t.Errorf("%q was read as %q", text, accepted)
			}
		}
	})
}
