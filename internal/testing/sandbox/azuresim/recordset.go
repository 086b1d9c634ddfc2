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
	apex   = "@"
	maxTTL = 1<<31 - 1
)

var (
	recordTypes = []string{"A", "AAAA", "CNAME", "MX", "PTR", "SOA", "SRV", "TXT"}
	recordName  = regexp.MustCompile(`^(@|(\*|[\w-]{1,63})(\.[\w-]{1,63})*)$`)
)

// recordSet is replaced whole by a write, never edited.
type recordSet struct {
	name, kind, etag string
	recordProperties
	listedAt time.Time
}

type recordProperties struct {
	Metadata map[string]string `json:"metadata,omitzero"`
	FQDN     string            `json:"fqdn"`
	TTL      *int64            `json:"ttl"`
	records
	IsAutoRegistered bool `json:"isAutoRegistered"`
}

type recordSetBody struct {
	ID         string           `json:"id"`
	Name       string           `json:"name"`
	Type       string           `json:"type"`
	Etag       string           `json:"etag"`
	Properties recordProperties `json:"properties"`
}

// recordKey sorts as Azure lists: by labels from the right, and then by type.
func recordKey(name, kind string) string {
	labels := strings.Split(name, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + " " + kind
}

func (z *zone) store(set *recordSet) {
	key := recordKey(set.name, set.kind)
	if z.recordSets[key] == nil {
		z.sortedKeys = nil
	}
	set.etag = newUUID()
	set.FQDN = strings.TrimPrefix(set.name+"."+strings.ToLower(z.name)+".", apex+".")
	z.recordSets[key] = set
}

func (z *zone) recordKeys() []string {
	if z.sortedKeys == nil {
		z.sortedKeys = slices.Sorted(maps.Keys(z.recordSets))
	}
	return z.sortedKeys
}

func (z *zone) recordBody(set *recordSet) recordSetBody {
	return recordSetBody{
		ID: z.childPrefix + set.kind + "/" + set.name, Name: set.name, Type: zoneType + "/" + set.kind,
		Etag: set.etag, Properties: set.recordProperties,
	}
}

func serveRecordSets(r *request, g *group) *reply {
	kind, name := strings.ToUpper(r.childKind), strings.ToLower(r.child)
	if !slices.Contains(recordTypes, kind) && (kind != "ALL" || name != "") {
		return badRequest("The record type '%s' is not supported in Private DNS zones.", r.childKind)
	}
	z := g.parent(r)
	if z == nil {
		return parentNotFound(r)
	}
	if name == "" {
		return z.listRecordSets(r, kind)
	}
	switch old := z.recordSets[recordKey(name, kind)]; {
	case r.Method == http.MethodDelete:
		return z.deleteRecordSet(r, old)
	case old == nil && r.Method != http.MethodPut:
		return dnsError(http.StatusNotFound, "NotFound",
			"The resource record '%s' does not exist in resource group '%s' of subscription '%s'.", r.child, r.group, r.subscription)
	case r.Method == http.MethodGet:
		return respond(http.StatusOK, z.recordBody(old)).with("Etag", old.etag)
	default:
		return z.writeRecordSet(r, old, &recordSet{name: name, kind: kind})
	}
}

func (z *zone) listRecordSets(r *request, kind string) *reply {
	suffix := strings.ToLower(r.URL.Query().Get("$recordsetnamesuffix"))
	return list(r, z.recordKeys(), func(key string) (recordSetBody, bool) {
		set := z.recordSets[key]
		if kind != "ALL" && kind != set.kind || r.now.Before(set.listedAt) || suffix != "" && !strings.HasSuffix("."+set.name, "."+suffix) {
			return recordSetBody{}, false
		}
		return z.recordBody(set), true
	})
}

func (z *zone) writeRecordSet(r *request, old, set *recordSet) *reply {
	var body struct {
		Properties *recordProperties `json:"properties"`
	}
	if refusal := r.decode(&body); refusal != nil {
		return refusal
	}
	if body.Properties == nil && r.Method == http.MethodPut {
		return badRequest("The record set has no properties.")
	}
	sent := cmp.Or(body.Properties, &recordProperties{})
	set.Metadata, set.TTL, set.records = sent.Metadata, sent.TTL, sent.records
	if r.Method == http.MethodPatch {
		set.TTL = cmp.Or(set.TTL, old.TTL)
		if set.Metadata == nil {
			set.Metadata = old.Metadata
		}
		if len(set.byKind()) == 0 {
			set.records = old.records
		}
	}
	if refusal := set.normalize(); refusal != nil {
		return refusal
	}

	status, etag := http.StatusCreated, ""
	set.listedAt = r.now.Add(r.ListLag)
	if old != nil {
		status, etag, set.listedAt = http.StatusOK, old.etag, old.listedAt
	}
	if err := r.precondition(etag, "Record set "+r.child); err != nil {
		return respond(http.StatusPreconditionFailed, err)
	}
	if refusal := z.roomForRecordSet(set); refusal != nil {
		return refusal
	}
	z.store(set)
	return respond(status, z.recordBody(set)).with("Etag", set.etag)
}

// normalize checks a record set on its own, and puts it in the form that Azure stores.
func (set *recordSet) normalize() *reply {
	switch {
	case !recordName.MatchString(set.name):
		return badRequest("The record set name '%s' is invalid.", set.name)
	case set.kind == "SOA" && set.name != apex:
		return badRequest("Record sets of type 'SOA' can only have the name '@'.")
	case set.TTL == nil || *set.TTL < 0 || *set.TTL > maxTTL:
		return badRequest("The TTL must be given, and be between 0 and %d.", maxTTL)
	}
	var refusal *reply
	if set.Metadata, refusal = keepTags(set.Metadata); refusal != nil {
		return refusal
	}
	return set.normalizeAs(set.kind)
}

// roomForRecordSet checks a record set against the rest of its zone.
func (z *zone) roomForRecordSet(set *recordSet) *reply {
	switch {
	case z.recordSets[recordKey(set.name, set.kind)] != nil:
		return nil
	case len(set.name)+1+len(z.name) > maxNameLength && set.name != apex:
		return badRequest("The domain name '%s.%s' is longer than %d characters.", set.name, z.name, maxNameLength)
	case set.kind == "CNAME" && set.name == apex:
		return dnsError(http.StatusConflict, "Conflict", "A record set of type 'CNAME' cannot be created at the zone apex.")
	case len(z.recordSets) >= maxRecordSets:
		return badRequest("The Private DNS zone '%s' has reached its limit of %d record sets.", z.name, maxRecordSets)
	}
	for _, kind := range recordTypes {
		switch {
		case kind != "CNAME" && set.kind != "CNAME", z.recordSets[recordKey(set.name, kind)] == nil:
		case kind == "CNAME":
			return dnsError(http.StatusConflict, "Conflict", "The record could not be created because a CNAME record with the same name already exists in this zone.")
		default:
			return dnsError(http.StatusConflict, "Conflict", "The CNAME record could not be created because another record with the same name already exists in this zone.")
		}
	}
	return nil
}

func (z *zone) deleteRecordSet(r *request, set *recordSet) *reply {
	if set == nil {
		return respond(http.StatusNoContent, nil)
	}
	if set.kind == "SOA" {
		return badRequest("RecordSets of type 'SOA' with name '@' cannot be deleted.")
	}
	if err := r.precondition(set.etag, "Record set "+r.child); err != nil {
		return respond(http.StatusPreconditionFailed, err)
	}
	delete(z.recordSets, recordKey(set.name, set.kind))
	z.sortedKeys = nil
	return respond(http.StatusOK, nil)
}
