package azuresim

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	maxRecordSets        = 25000
	maxLinks             = 1000
	maxRegistrationLinks = 100
	maxNameLength        = 253
	maxZoneLabels        = 34
)

var zoneName = regexp.MustCompile(`^[\w-]{1,63}(\.[\w-]{1,63})+$`)

type zone struct {
	resource
	// childPrefix starts the IDs of links and record sets, which have the resource group in lower case.
	childPrefix string
	links       map[string]*link      // by name
	recordSets  map[string]*recordSet // by recordKey
	sortedKeys  []string              // of recordSets; nil when it must be sorted again
	// The deleted link lingering blocks the delete of the zone until lingerUntil.
	lingering   string
	lingerUntil time.Time
	// parentAt is when its links and record sets can first be reached.
	parentAt time.Time
}

func newZone(g *group, name string, tags map[string]string) *zone {
	z := &zone{
		resource:    resource{id: ZoneID(g.subscription, g.name, name), name: name, etag: newUUID(), tags: tags, state: creating},
		childPrefix: ZoneID(g.subscription, strings.ToLower(g.name), name) + "/",
		links:       map[string]*link{},
		recordSets:  map[string]*recordSet{},
	}
	z.store(defaultSOA())
	g.zones[strings.ToLower(name)] = z
	return z
}

// zone returns the zone that writes would meet, whatever reads show.
func (g *group) zone(name string) *zone {
	if z := g.zones[strings.ToLower(name)]; z != nil && !z.deleted {
		return z
	}
	return nil
}

// parent returns a zone that can hold links and record sets.
func (g *group) parent(r *request) *zone {
	if z := g.zone(r.name); z != nil && z.state != creating && !r.now.Before(z.parentAt) {
		return z
	}
	return nil
}

type zoneBody struct {
	envelope
	Properties struct {
		MaxRecordSets        int    `json:"maxNumberOfRecordSets"`
		MaxLinks             int    `json:"maxNumberOfVirtualNetworkLinks"`
		MaxRegistrationLinks int    `json:"maxNumberOfVirtualNetworkLinksWithRegistration"`
		RecordSets           int    `json:"numberOfRecordSets"`
		Links                int    `json:"numberOfVirtualNetworkLinks"`
		RegistrationLinks    int    `json:"numberOfVirtualNetworkLinksWithRegistration"`
		ProvisioningState    string `json:"provisioningState"`
	} `json:"properties"`
}

func (z *zone) body(now time.Time) (zoneBody, bool) {
	b := zoneBody{envelope: envelope{ID: z.id, Name: z.name, Type: zoneType, Etag: z.etag, Location: "global", Tags: z.tags}}
	p := &b.Properties
	p.MaxRecordSets, p.MaxLinks, p.MaxRegistrationLinks = maxRecordSets, maxLinks, maxRegistrationLinks
	p.RecordSets = len(z.recordSets)
	p.Links, p.RegistrationLinks = z.countLinks()
	var ok bool
	p.ProvisioningState, ok = z.shown(now)
	return b, ok
}

func (s *Server) listZones(r *request) *reply {
	zones := map[string]*zone{}
	for groupKey, g := range s.groups {
		if !strings.EqualFold(g.subscription, r.subscription) || r.group != "" && !strings.EqualFold(g.name, r.group) {
			continue
		}
		for name, z := range g.zones {
			if z.listed(r.now) {
				zones[groupKey+"/"+name] = z
			}
		}
	}
	return list(r, slices.Sorted(maps.Keys(zones)), func(key string) (zoneBody, bool) { return zones[key].body(r.now) })
}

func (s *Server) serveZone(r *request, g *group) *reply {
	switch r.Method {
	case http.MethodGet:
		if z := g.zones[strings.ToLower(r.name)]; z != nil {
			if b, ok := z.body(r.now); ok {
				return respond(http.StatusOK, b).with("Etag", b.Etag)
			}
		}
		return resourceNotFound(r)
	case http.MethodDelete:
		return s.deleteZone(r, g.zone(r.name))
	}
	return s.writeZone(r, g)
}

func (s *Server) writeZone(r *request, g *group) *reply {
	var old resource
	z := g.zone(r.name)
	switch {
	case z != nil:
		old = z.resource
	case r.Method == http.MethodPatch:
		return resourceNotFound(r)
	case !zoneName.MatchString(r.name) || len(r.name) > maxNameLength || strings.Count(r.name, ".") >= maxZoneLabels:
		return badRequest("The zone name '%s' is invalid. It must have 2 to 34 labels of letters, digits, underscores and hyphens, and no final dot.", r.name)
	}
	var sent envelope
	if refusal := r.decode(&sent); refusal != nil {
		return refusal
	}
	tags, refusal := sent.tagsAfter(r, old.tags)
	if refusal = cmp.Or(refusal, old.busy()); refusal != nil {
		return refusal
	}
	if err := r.precondition(old.etag, "Zone "+r.name); err != nil {
		return s.failLater(r, err)
	}
	activity := updating
	if z == nil {
		z, activity = newZone(g, r.name, tags), creating
	}
	return s.begin(r, &z.resource, activity, func(at time.Time) {
		if z.tags = tags; activity == creating {
			z.parentAt = at.Add(r.ParentLag)
		}
	})
}

func (s *Server) deleteZone(r *request, z *zone) *reply {
	if z == nil {
		return respond(http.StatusNoContent, nil)
	}
	if refusal := z.busy(); refusal != nil {
		return refusal
	}
	if links, _ := z.countLinks(); links > 0 || r.now.Before(z.lingerUntil) {
		return armError(http.StatusConflict, "CannotDeleteResource",
			"Cannot delete resource while nested resources exist. Some existing nested resource IDs include: '%s'. "+
				"Please delete all nested resources before deleting this resource.", z.blockingLink())
	}
	if err := r.precondition(z.etag, "Zone "+r.name); err != nil {
		return s.failLater(r, err)
	}
	return s.begin(r, &z.resource, deleting, func(time.Time) { z.recordSets, z.sortedKeys = nil, nil })
}

// blockingLink names a link that exists, or else the last one that was deleted.
func (z *zone) blockingLink() string {
	for _, name := range slices.Sorted(maps.Keys(z.links)) {
		if l := z.links[name]; !l.deleted {
			return l.id
		}
	}
	return z.lingering
}
