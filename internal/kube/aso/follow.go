package aso

import (
	"encoding/json"
	"reflect"

	"sigs.k8s.io/yaml"
)

// Follow returns a manifest or a patch with the object's values in the fields where the two differ, so that state
// follows the object. It returns text itself if there are none. built is the manifest with all its patches: a
// field that a later patch overrides is that patch's to follow.
func Follow(text string, built Manifest, live Live, isPatch bool) string {
	document, err := parse(text)
	if err != nil || !follow(document, built.fields, live.Object.Object, isPatch) {
		return text
	}
	if json.Valid([]byte(text)) {
		return spell(document)
	}
	followed, err := yaml.Marshal(document)
	if err != nil {
		return text
	}
	return string(followed)
}

func follow(document, built, live tree, isPatch bool) (changed bool) {
	for key, value := range document {
		wanted, counts := built[key]
		inner, isObject := value.(tree)
		wantedInner, wantsObject := wanted.(tree)
		liveInner, hasObject := live[key].(tree)
		switch _, differences := merge(tree{key: wanted}, live, nil); {
		case !counts || len(differences) == 0:
		case isObject && wantsObject && (hasObject || live[key] == nil):
			changed = follow(inner, wantedInner, liveInner, isPatch) || changed
		case !reflect.DeepEqual(withoutNulls(tree{key: value})[key], wanted):
		case live[key] == nil && !isPatch:
			delete(document, key)
			changed = true
		default:
			document[key], changed = live[key], true
		}
	}
	return changed
}
