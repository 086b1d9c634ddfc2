package azuresim

import (
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

const (
	maxRecords   = 20
	maxTXTString = 255
	maxTXTSet    = 4096
	soaHost      = "azureprivatedns.net"
)

var hostName = regexp.MustCompile(`^(\.|[\w*-]{1,63}(\.[\w-]{1,63})*\.?)$`)

// records holds the data of a record set, spelt and ordered as it was sent.
type records struct {
	A     []aRecord    `json:"aRecords,omitzero"`
	AAAA  []aaaaRecord `json:"aaaaRecords,omitzero"`
	CNAME *cnameRecord `json:"cnameRecord,omitzero"`
	MX    []mxRecord   `json:"mxRecords,omitzero"`
	PTR   []ptrRecord  `json:"ptrRecords,omitzero"`
	SOA   *soaRecord   `json:"soaRecord,omitzero"`
	SRV   []srvRecord  `json:"srvRecords,omitzero"`
	TXT   []txtRecord  `json:"txtRecords,omitzero"`
}

type record interface {
	fmt.Stringer
	valid() bool
}

type (
	aRecord struct {
		Address string `json:"ipv4Address"`
	}
	aaaaRecord struct {
		Address string `json:"ipv6Address"`
	}
	cnameRecord struct {
		Target string `json:"cname"`
	}
	mxRecord struct {
		Exchange   string `json:"exchange"`
		Preference uint16 `json:"preference"`
	}
	ptrRecord struct {
		Target string `json:"ptrdname"`
	}
	soaRecord struct {
		Email      string `json:"email"`
		Expire     uint32 `json:"expireTime"`
		Host       string `json:"host"`
		MinimumTTL uint32 `json:"minimumTtl"`
		Refresh    uint32 `json:"refreshTime"`
		Retry      uint32 `json:"retryTime"`
		Serial     uint32 `json:"serialNumber"`
	}
	srvRecord struct {
		Port     uint16 `json:"port"`
		Priority uint16 `json:"priority"`
		Target   string `json:"target"`
		Weight   uint16 `json:"weight"`
	}
	txtRecord struct {
		Value []string `json:"value"`
	}
)

func (r aRecord) String() string     { return r.Address }
func (r aaaaRecord) String() string  { return r.Address }
func (r cnameRecord) String() string { return r.Target }
func (r mxRecord) String() string    { return fmt.Sprintf("%d %s", r.Preference, r.Exchange) }
func (r ptrRecord) String() string   { return r.Target }
func (r txtRecord) String() string   { return strings.Join(r.Value, "") }

func (r srvRecord) String() string {
	return fmt.Sprintf("%d %d %d %s", r.Priority, r.Weight, r.Port, r.Target)
}

func (r soaRecord) String() string {
	return fmt.Sprintf("%s %s %d %d %d %d %d", r.Host, r.Email, r.Serial, r.Refresh, r.Retry, r.Expire, r.MinimumTTL)
}

func (r aRecord) valid() bool {
	addr, err := netip.ParseAddr(r.Address)
	return err == nil && addr.Is4()
}

func (r aaaaRecord) valid() bool {
	addr, err := netip.ParseAddr(r.Address)
	return err == nil && addr.Is6() && addr.Zone() == ""
}

func (r cnameRecord) valid() bool { return validHost(r.Target) }
func (r mxRecord) valid() bool    { return validHost(r.Exchange) }
func (r ptrRecord) valid() bool   { return validHost(r.Target) }
func (r soaRecord) valid() bool   { return validHost(r.Email) }
func (r srvRecord) valid() bool   { return validHost(r.Target) }

func (r txtRecord) valid() bool {
	return !slices.ContainsFunc(r.Value, func(s string) bool { return len(s) > maxTXTString })
}

func validHost(name string) bool {
	return len(strings.TrimSuffix(name, ".")) <= maxNameLength && hostName.MatchString(name)
}

func defaultSOA() *recordSet {
	set := &recordSet{name: apex, kind: "SOA"}
	set.TTL = new(int64(3600))
	set.SOA = &soaRecord{Email: "azureprivatedns-host.microsoft.com", Expire: 2419200, Host: soaHost, MinimumTTL: 10, Refresh: 3600, Retry: 300, Serial: 1}
	return set
}

// byKind returns the records under each type that has a field, even an empty one.
func (rs *records) byKind() map[string][]record {
	all := map[string][]record{}
	collect(all, "A", rs.A)
	collect(all, "AAAA", rs.AAAA)
	collect(all, "MX", rs.MX)
	collect(all, "PTR", rs.PTR)
	collect(all, "SRV", rs.SRV)
	collect(all, "TXT", rs.TXT)
	if rs.CNAME != nil {
		all["CNAME"] = []record{*rs.CNAME}
	}
	if rs.SOA != nil {
		all["SOA"] = []record{*rs.SOA}
	}
	return all
}

func collect[T record](all map[string][]record, kind string, list []T) {
	if list == nil {
		return
	}
	all[kind] = make([]record, len(list))
	for i, r := range list {
		all[kind][i] = r
	}
}

// normalizeAs checks the records, and leaves only the field of their type: an empty list if none were sent.
func (rs *records) normalizeAs(kind string) *reply {
	all := rs.byKind()
	for other, list := range all {
		if other != kind && len(list) > 0 {
			return badRequest("A record set of type '%s' cannot hold records of type '%s'.", kind, other)
		}
	}
	if len(all[kind]) > maxRecords {
		return dnsError(http.StatusConflict, "Conflict", "The number of records (%d) exceeds the maximum of %d for a record set.", len(all[kind]), maxRecords)
	}
	size := 0
	for _, r := range all[kind] {
		if !r.valid() {
			return badRequest("The %s record '%s' is invalid.", kind, r)
		}
		size += len(r.String())
	}

	switch kind {
	case "A":
		*rs = records{A: append([]aRecord{}, rs.A...)}
	case "AAAA":
		*rs = records{AAAA: append([]aaaaRecord{}, rs.AAAA...)}
	case "CNAME":
		*rs = records{CNAME: rs.CNAME}
	case "MX":
		*rs = records{MX: append([]mxRecord{}, rs.MX...)}
	case "PTR":
		*rs = records{PTR: append([]ptrRecord{}, rs.PTR...)}
	case "SRV":
		*rs = records{SRV: append([]srvRecord{}, rs.SRV...)}
	case "TXT":
		if size > maxTXTSet {
			return badRequest("The TXT record set has %d characters, and the maximum is %d.", size, maxTXTSet)
		}
		*rs = records{TXT: append([]txtRecord{}, rs.TXT...)}
	case "SOA":
		if rs.SOA == nil {
			return badRequest("A record set of type 'SOA' must hold one record.")
		}
		soa := *rs.SOA
		soa.Host, soa.Serial = soaHost, 1
		*rs = records{SOA: &soa}
	}
	return nil
}
