package azuresim

import (
	"maps"
	"slices"
	"strings"
)

// Zone is a copy of a zone and of all that it holds.
type Zone struct {
	ID, Name, Etag    string
	ProvisioningState string
	Tags              map[string]string
	Links             []Link      // by name
	RecordSets        []RecordSet // in the order of a list, with the SOA
}

// Link is a copy of a virtual network link.
type Link struct {
	ID, Name, Etag      string
	ProvisioningState   string
	Tags                map[string]string
	VirtualNetworkID    string
	RegistrationEnabled bool
	ResolutionPolicy    string
}

// RecordSet is a copy of a record set, or one to plant.
type RecordSet struct {
	Name, Type string
	TTL        int64
	// Records are as in a zone file: "10 mail.example" for MX, "1 5 443 api.example" for SRV. TXT is the
	// plain text with its strings joined.
	Records        []string
	Metadata       map[string]string
	AutoRegistered bool
	// Etag is new after every write. Planting ignores it.
	Etag string
}

// Snapshot returns every zone, by ID, as it really is: no lag applies, and operations under way show.
func (s *Server) Snapshot() []Zone {
	s.lock()
	defer s.mu.Unlock()
	var zones []Zone
	for z := range s.zones {
		zones = append(zones, z.snapshot())
	}
	slices.SortFunc(zones, func(a, b Zone) int { return strings.Compare(a.ID, b.ID) })
	return zones
}

// Zone is Snapshot for the zone with that ID.
func (s *Server) Zone(id string) (Zone, bool) {
	s.lock()
	defer s.mu.Unlock()
	z := s.zoneByID(id)
	if z == nil {
		return Zone{}, false
	}
	return z.snapshot(), true
}

// zones yields every zone that exists.
func (s *Server) zones(yield func(*zone) bool) {
	for _, g := range s.groups {
		for _, z := range g.zones {
			if !z.deleted && !yield(z) {
				return
			}
		}
	}
}

func (s *Server) zoneByID(id string) *zone {
	for z := range s.zones {
		if strings.EqualFold(z.id, id) {
			return z
		}
	}
	return nil
}

func (res *resource) trueState() string {
	if res.operation != nil {
		return res.operation.activity
	}
	return res.state
}

func (z *zone) snapshot() Zone {
	out := Zone{ID: z.id, Name: z.name, Etag: z.etag, ProvisioningState: z.trueState(), Tags: maps.Clone(z.tags)}
	for _, name := range slices.Sorted(maps.Keys(z.links)) {
		if l := z.link(name); l != nil {
			out.Links = append(out.Links, Link{
				ID: l.id, Name: l.name, Etag: l.etag, ProvisioningState: l.trueState(), Tags: maps.Clone(l.tags),
				VirtualNetworkID: l.network, RegistrationEnabled: l.registration, ResolutionPolicy: l.policy,
			})
		}
	}
	for _, key := range z.recordKeys() {
		set := z.recordSets[key]
		copied := RecordSet{Name: set.name, Type: set.kind, TTL: *set.TTL, Metadata: maps.Clone(set.Metadata), AutoRegistered: set.IsAutoRegistered, Etag: set.etag}
		for _, r := range set.byKind()[set.kind] {
			copied.Records = append(copied.Records, r.String())
		}
		out.RecordSets = append(out.RecordSets, copied)
	}
	return out
}
