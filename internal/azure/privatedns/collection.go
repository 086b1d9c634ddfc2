package privatedns

import (
	"fmt"
	"strings"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
)

// A collection is the record sets that one resource keeps in a zone. Each set that it writes has the collection's
// name as the claim in its marker. What it adopts without a write is covered by its mark on the zone's SOA.

const (
	collectionPrefix = "records"
	collectionForm   = zoneForm + "/recordSets/<name>"
)

// CollectionID says which collection. Name is empty until it is known whether one is taken over or begun.
type CollectionID struct {
	Zone ZoneID
	Name string
}

// NewCollectionClaim returns a claim for a new resource, which also names the collection if it begins one.
func NewCollectionClaim() string { return collectionPrefix + mark.NewClaim() }

// collectionOf returns the collection that a record set's marker names, or nothing.
func collectionOf(set *engine.Observation) string {
	if len(set.Markers) != 1 {
		return ""
	}
	if marker, _ := mark.Parse(set.Markers[0]); isCollectionName(marker.Claim) {
		return marker.Claim
	}
	return ""
}

func isCollectionName(name string) bool {
	const length = len(collectionPrefix) + 10
	return len(name) == length && strings.HasPrefix(name, collectionPrefix)
}

// ImportID is the zone's ID until the collection has a name.
func (id CollectionID) ImportID() string {
	if id.Name == "" {
		return id.Zone.ImportID()
	}
	return id.Zone.ImportID() + "/recordSets/" + id.Name
}

func (id CollectionID) String() string { return "the records of zone " + id.Zone.String() }

// ParseCollectionID reads a collection's ID, or a zone's.
func ParseCollectionID(text string) (CollectionID, error) {
	if zone, err := ParseZoneID(text); err == nil {
		return CollectionID{Zone: zone}, nil
	}
	zone, rest, err := parse(text, collectionForm)
	if err != nil || !isCollectionName(strings.ToLower(rest[0])) {
		return CollectionID{}, fmt.Errorf("give the zone's ID, %s, or the id of an earlier resource, which adds /recordSets/<name>", zoneForm)
	}
	return CollectionID{Zone: zone, Name: strings.ToLower(rest[0])}, nil
}

// Unlisted says what to do about record sets that are in no file and are nobody's.
type Unlisted string

// The values of unlisted.
const (
	UnlistedReport Unlisted = "report"
	UnlistedKeep   Unlisted = "keep"
	UnlistedDelete Unlisted = "delete"
)

// Holding is what a resource remembers of its members. It is a stored format.
type Holding struct {
	// Held lists the keys of the record sets that the resource has created or adopted.
	Held []string `json:"held,omitempty"`
	// Adopted lists those of them that it has never written, by the marker that they came with, if any.
	Adopted map[string][]string `json:"adopted,omitempty"`
	// Imported is set from an import until the adoption.
	Imported bool `json:"imported,omitempty"`
}

// CollectionRequest is one resource as Terraform knows it. Record sets are by [RecordSetID.Key].
type CollectionRequest struct {
	ID    CollectionID
	Claim string
	Holding

	Intent   engine.Intent
	Policy   engine.Policy
	Unlisted Unlisted
	// MaxDeletes is nil for the default.
	MaxDeletes *int64
	// Want is the configuration's record sets, and Applied those in state.
	Want, Applied map[string]RecordSetSpec
	// Update says that the plan's diff is from Applied and Drift, which holds the lines of drift in state.
	Update bool
	Drift  map[string]string
}

// CollectionState is a collection as state is to record it.
type CollectionState struct {
	ID CollectionID
	Holding
	// Sets is nil for a record set that is to show as it is configured.
	Sets map[string]*RecordSet
	// Extra lists the Sets that are not configured, and are there so that a plan shows their delete.
	Extra []string
	Drift []string
	// Owner is whose the collection is. Pending says that an apply has something to do.
	Owner                   string
	Managed, Ready, Pending bool
}

// NotListed follows the key in the line of drift for a record set that the file lacks.
const NotListed = "not listed"

// DriftKey returns the record set that a line of drift is about.
func DriftKey(line string) string {
	key, _, _ := strings.Cut(line, ": ")
	return key
}
