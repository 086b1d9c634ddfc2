package aso

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-reconcile/internal/diff"
)

// Fields are named by JSON pointers, such as /spec/tags/team.
var (
	escaper = strings.NewReplacer("~", "~0", "/", "~1")
	speller = strings.NewReplacer("/", ".", "~1", "/", "~0", "~")
)

// pointers lists every field within value, at every depth.
func pointers(at string, value any) []string {
	var all []string
	add := func(step string, inner any) {
		pointer := at + "/" + step
		all = append(append(all, pointer), pointers(pointer, inner)...)
	}
	switch value := value.(type) {
	case tree:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			add(escaper.Replace(key), value[key])
		}
	case []any:
		for i, element := range value {
			add(strconv.Itoa(i), element)
		}
	}
	return all
}

// merger lays wanted fields over live ones. Of the fields that are not wanted it removes only those that
// were declared, so defaults and other people's additions stay.
type merger struct {
	declared map[string]bool
	changes  []diff.Change
}

// merge returns what live should become, and how that differs. The result shares parts with both.
func merge(want, live tree, declared []string) (tree, []diff.Change) {
	m := merger{declared: make(map[string]bool, len(declared))}
	for _, pointer := range declared {
		m.declared[pointer] = true
	}
	merged := m.object("", want, live)
	return merged, m.changes
}

func (m *merger) object(at string, want, live tree) tree {
	merged := make(tree, len(live))
	maps.Copy(merged, live)
	for _, key := range slices.Sorted(maps.Keys(live)) {
		pointer := at + "/" + escaper.Replace(key)
		if _, wanted := want[key]; wanted || !m.declared[pointer] {
			continue
		}
		inner, isObject := live[key].(tree)
		if !isObject {
			m.changes = append(m.changes, diff.Removed(fieldName(pointer), spell(live[key])))
		} else if inner = m.object(pointer, nil, inner); len(inner) > 0 {
			merged[key] = inner
			continue
		}
		delete(merged, key)
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		merged[key] = m.value(at+"/"+escaper.Replace(key), want[key], live[key])
	}
	return merged
}

func (m *merger) value(at string, want, live any) any {
	switch want := want.(type) {
	case tree:
		if inner, isObject := live.(tree); isObject || live == nil {
			return m.object(at, want, inner)
		}
	case []any:
		// The operator's writes drop empty lists and objects, so those match an absent field.
		if inner, isList := live.([]any); (isList || live == nil) && m.sameList(at, want, inner) {
			if isList {
				return live
			}
			return want
		}
	}
	switch from, to := spell(live), spell(want); {
	case from == to:
		return live
	case live == nil:
		m.changes = append(m.changes, diff.Added(fieldName(at), to))
	default:
		m.changes = append(m.changes, diff.Changed(fieldName(at), from, to))
	}
	return want
}

// sameList allows for defaults within elements. A list that differs is replaced whole, since its
// elements have no identity by which to keep what others added.
func (m *merger) sameList(at string, want, live []any) bool {
	if len(want) != len(live) {
		return false
	}
	trial := merger{declared: m.declared}
	for i := range want {
		trial.value(at+"/"+strconv.Itoa(i), want[i], live[i])
	}
	return len(trial.changes) == 0
}

func fieldName(pointer string) string { return speller.Replace(pointer[1:]) }

func spell(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err.Error()
	}
	return string(encoded)
}
