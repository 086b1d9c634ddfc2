package azuresim

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

type page[T any] struct {
	NextLink string `json:"nextLink,omitempty"`
	Value    []T    `json:"value"`
}

// list answers with one page of the sorted keys that item accepts. A page starts at a key and not at an
// offset, so writes between pages neither repeat nor hide the other items.
func list[T any](r *request, keys []string, item func(key string) (T, bool)) *reply {
	query, size := r.URL.Query(), defaultPageSize
	if query.Has("$top") {
		top, err := strconv.Atoi(query.Get("$top"))
		if most := cmp.Or(r.MaxPageSize, maxPageSize); err != nil || top < 1 || top > most {
			return badRequest("Invalid $top value: '%s'. It must be a number between '1' and '%d'.", query.Get("$top"), most)
		}
		size = top
	}
	from, err := base64.RawURLEncoding.DecodeString(query.Get("$skipToken"))
	if err != nil {
		return badRequest("The value of $skipToken is invalid.")
	}
	start, _ := slices.BinarySearch(keys, string(from))

	result := page[T]{Value: []T{}}
	for _, key := range keys[start:] {
		value, ok := item(key)
		if !ok {
			continue
		}
		if len(result.Value) == size {
			query.Set("$skipToken", base64.RawURLEncoding.EncodeToString([]byte(key)))
			result.NextLink = baseURL(r.Request) + r.URL.EscapedPath() + "?" + query.Encode()
			break
		}
		result.Value = append(result.Value, value)
	}
	return respond(http.StatusOK, result)
}
