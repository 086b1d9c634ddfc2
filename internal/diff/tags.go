package diff

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Tags describes a map that is shared with other people: tags, metadata, labels.
// Its methods keep what others added, and pass over the provider's own keys.
type Tags struct {
	// Field is the argument's name. It also keeps this map's keys apart from others in a declared list.
	Field string
	// FoldKeys says that the backend ignores the letter case of keys.
	FoldKeys bool
	// Reserved tells the provider's own keys.
	Reserved func(key string) bool
}

// Declares returns the entries that a spec's Declares needs for want.
func (t Tags) Declares(want map[string]string) []string {
	declared := make([]string, 0, len(want))
	for key := range want {
		declared = append(declared, t.entry(key))
	}
	slices.Sort(declared)
	return declared
}

// Diff lists the wanted keys that are missing or differ, and the declared ones that are no longer wanted.
func (t Tags) Diff(want, live map[string]string, declared []string) []Change {
	var changes []Change
	for _, key := range slices.Sorted(maps.Keys(want)) {
		field, to := t.Field+"."+key, strconv.Quote(want[key])
		if found, ok := t.find(live, key); !ok {
			changes = append(changes, Added(field, to))
		} else if live[found] != want[key] {
			changes = append(changes, Changed(field, strconv.Quote(live[found]), to))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(live)) {
		if t.dropped(key, want, declared) {
			changes = append(changes, Removed(t.Field+"."+key, strconv.Quote(live[key])))
		}
	}
	for i := range changes {
		changes[i].Overridable = true
	}
	return changes
}

// Merge returns the whole map to write: live, with the changes of Diff made. It is never nil.
func (t Tags) Merge(want, live map[string]string, declared []string) map[string]string {
	merged := make(map[string]string, len(live)+len(want))
	for key, value := range live {
		if !t.dropped(key, want, declared) {
			merged[key] = value
		}
	}
	for key, value := range want {
		if found, ok := t.find(merged, key); ok {
			key = found
		}
		merged[key] = value
	}
	return merged
}

// Visible returns the live entries that belong in state: those in prior, spelt as they are there,
// and those declared. After an import it returns every entry but the provider's own.
func (t Tags) Visible(prior, live map[string]string, declared []string, imported bool) map[string]string {
	visible := map[string]string{}
	for key, value := range live {
		if spelt, ok := t.find(prior, key); ok {
			visible[spelt] = value
		} else if !t.Reserved(key) && (imported || slices.Contains(declared, t.entry(key))) {
			visible[key] = value
		}
	}
	return visible
}

func (t Tags) dropped(key string, want map[string]string, declared []string) bool {
	_, wanted := t.find(want, key)
	return !wanted && slices.Contains(declared, t.entry(key))
}

func (t Tags) entry(key string) string {
	if t.FoldKeys {
		key = strings.ToLower(key)
	}
	return t.Field + "." + key
}

func (t Tags) find(in map[string]string, key string) (string, bool) {
	if _, ok := in[key]; ok || !t.FoldKeys {
		return key, ok
	}
	for candidate := range in {
		if strings.EqualFold(candidate, key) {
			return candidate, true
		}
	}
	return "", false
}
