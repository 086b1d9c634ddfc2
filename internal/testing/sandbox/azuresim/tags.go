package azuresim

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxTags     = 15
	maxTagKey   = 512
	maxTagValue = 256
)

var keptTagKey = regexp.MustCompile(`^[A-Za-z._-][A-Za-z0-9._-]*$`)

// keepTags returns the tags or metadata that Private DNS stores. It drops other keys without a word.
func keepTags(sent map[string]string) (map[string]string, *reply) {
	if len(sent) > maxTags {
		return nil, badRequest("The number of tags (%d) exceeds the maximum of %d.", len(sent), maxTags)
	}
	for key, value := range sent {
		switch {
		case strings.ContainsAny(key, `<>%&\?/`):
			return nil, armError(http.StatusBadRequest, "InvalidTagNameCharacters",
				`The tag names '%s' have reserved characters '<,>,%%,&,\,?,/' or control characters.`, key)
		case utf8.RuneCountInString(key) > maxTagKey:
			return nil, armError(http.StatusBadRequest, "InvalidTagNameLength", "Tag name too large. Tag name '%s' exceeded the maximum length of %d.", key, maxTagKey)
		case utf8.RuneCountInString(value) > maxTagValue:
			return nil, armError(http.StatusBadRequest, "InvalidTagValueLength", "Tag value too large. The value of '%s' exceeded the maximum length of %d.", key, maxTagValue)
		}
	}
	kept := maps.Clone(sent)
	maps.DeleteFunc(kept, func(key, _ string) bool { return !keptTagKey.MatchString(key) })
	return kept, nil
}

// envelope is the part of a body that zones and links share.
type envelope struct {
	ID       string            `json:"id"`
	Name     string            `json:"name"`
	Type     string            `json:"type"`
	Etag     string            `json:"etag"`
	Location string            `json:"location"`
	Tags     map[string]string `json:"tags,omitzero"`
}

// tagsAfter checks a PUT or PATCH, and returns the tags that it leaves. Both replace the whole map.
func (e envelope) tagsAfter(r *request, old map[string]string) (map[string]string, *reply) {
	switch {
	case e.Location == "" && r.Method == http.MethodPut:
		return nil, armError(http.StatusBadRequest, "LocationRequired", "The location property is required for this definition.")
	case e.Location != "" && !strings.EqualFold(e.Location, "global"):
		return nil, armError(http.StatusBadRequest, "LocationNotAvailableForResourceType",
			"The provided location '%s' is not available for resource type '%s'. List of available regions for the resource type is 'global'.", e.Location, zoneType)
	case e.Tags == nil && r.Method == http.MethodPatch:
		return old, nil
	}
	if len(r.PolicyTags) == 0 {
		return keepTags(e.Tags)
	}
	tags := maps.Clone(r.PolicyTags)
	for key, value := range e.Tags {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(r.PolicyTags)), func(set string) bool { return strings.EqualFold(set, key) }) {
			tags[key] = value
		}
	}
	return keepTags(tags)
}
