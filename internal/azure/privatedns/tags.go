package privatedns

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-reconcile/internal/azuretag"
	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
)

// Tags is the map on zones and links, and Metadata the one on record sets.
var (
	Tags     = diff.Tags{Field: "tags", FoldKeys: true, Reserved: mark.Reserved}
	Metadata = diff.Tags{Field: "metadata", FoldKeys: true, Reserved: mark.Reserved}
)

const (
	// MaxTags is how many tags can be declared: Private DNS keeps 15, and one is the marker.
	MaxTags        = 14
	maxKeyLength   = 512
	maxValueLength = 256

	// autoRegistration is the owner of the records that Azure keeps for a network's machines.
	autoRegistration = "auto-registration"
)

var keptKey = regexp.MustCompile(`^[A-Za-z._-][A-Za-z0-9._-]*$`)

// CheckTag reports why Azure would refuse or drop an entry, or why it is not the user's to declare.
func CheckTag(key, value string) error {
	switch tool, marks := azuretag.Tool(key, value); {
	case mark.Reserved(key):
		return fmt.Errorf("%q is the provider's own key: use another", key)
	case marks:
		return fmt.Errorf("%q would mark the object as belonging to %s: leave it out", key, tool)
	case !keptKey.MatchString(key) || len(key) > maxKeyLength:
		return fmt.Errorf("the key %q is one that Private DNS discards or refuses: use up to %d letters, digits and ._- with no digit first",
			key, maxKeyLength)
	case utf8.RuneCountInString(value) > maxValueLength:
		return fmt.Errorf("the value of %q is longer than %d characters", key, maxValueLength)
	}
	return nil
}

// CheckTagKeys reports why the keys cannot all be on one object.
func CheckTagKeys(keys []string) error {
	if len(keys) > MaxTags {
		return fmt.Errorf("%d entries leave no room for %s, since Private DNS keeps %d: use at most %d", len(keys), mark.OwnerKey, MaxTags+1, MaxTags)
	}
	seen := map[string]string{}
	for _, key := range slices.Sorted(slices.Values(keys)) {
		if other, twice := seen[strings.ToLower(key)]; twice {
			return fmt.Errorf("%q and %q are one key to Azure, which ignores letter case: keep one", other, key)
		}
		seen[strings.ToLower(key)] = key
	}
	return nil
}

// Unmarked returns the entries that are neither the provider's own nor another tool's mark.
func Unmarked(tags map[string]string) map[string]string {
	plain := maps.Clone(tags)
	maps.DeleteFunc(plain, func(key, value string) bool {
		_, marks := azuretag.Tool(key, value)
		return marks || mark.Reserved(key)
	})
	return plain
}

// readTags returns an object's tags, and what they and its etag tell the engine.
func readTags(id string, etag *string, wire map[string]*string) (map[string]string, engine.Observation, error) {
	observation := engine.Observation{ID: id, Version: deref(etag)}
	if observation.Version == "" {
		// Whatever sent this, it would read as an object that nobody owns.
		return nil, observation, retry.Transient(errors.New("the answer does not describe the object"))
	}
	tags := make(map[string]string, len(wire))
	for _, key := range slices.Sorted(maps.Keys(wire)) {
		value := deref(wire[key])
		tags[key] = value
		if tool, marks := azuretag.Tool(key, value); marks {
			observation.Tools = append(observation.Tools, tool)
		} else if strings.EqualFold(key, mark.OwnerKey) {
			observation.Markers = append(observation.Markers, value)
		} else if strings.EqualFold(key, mark.PauseKey) {
			observation.PauseMark = true
		}
	}
	return tags, observation, nil
}

// marked returns the whole map to write, with marker as its only mark of ownership.
func marked(tags map[string]string, marker mark.Marker) (map[string]*string, error) {
	wire := released(tags)
	maps.DeleteFunc(wire, func(key string, value *string) bool {
		_, marks := azuretag.Tool(key, *value)
		return marks
	})
	wire[mark.OwnerKey] = new(marker.String())
	if len(wire) > MaxTags+1 {
		return nil, fmt.Errorf("with what others have added and the marker, it would have %d tags (%s), and Private DNS keeps %d: remove some",
			len(wire), strings.Join(slices.Sorted(maps.Keys(wire)), ", "), MaxTags+1)
	}
	return wire, nil
}

// released returns the whole map to write, without the marker.
func released(tags map[string]string) map[string]*string {
	wire := make(map[string]*string, len(tags)+1)
	for key, value := range tags {
		if !strings.EqualFold(key, mark.OwnerKey) {
			wire[key] = &value
		}
	}
	return wire
}

func deref[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
