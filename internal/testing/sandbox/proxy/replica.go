package proxy

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// LaggingReads answers reads of groups, their tags and rules as a database replica would that is some time behind
// the writes which pass this hook. networkURL is Neutron's own address, and not the proxy's.
func LaggingReads(networkURL string, lag time.Duration) Hook {
	r := &replica{networkURL: networkURL, lag: lag}
	return func(req *Request, next Next) *Response {
		if req.IsWrite() {
			return r.write(req, next)
		}
		if groups, behind := r.groups(); behind {
			if reply := answerFrom(groups, req); reply != nil {
				return reply
			}
		}
		return next()
	}
}

type replica struct {
	networkURL string
	lag        time.Duration

	mu      sync.Mutex
	pending []snapshot
}

// snapshot is the groups just before a write, which the replica shows until that write reaches it.
type snapshot struct {
	groups []object
	until  time.Time
}

func (r *replica) write(req *Request, next Next) *Response {
	r.mu.Lock()
	defer r.mu.Unlock()
	groups, err := r.read(req)
	reply := next()
	// A write with a bad token is Neutron's to refuse.
	if err == nil {
		r.pending = append(r.pending, snapshot{groups, time.Now().Add(r.lag)})
	}
	return reply
}

func (r *replica) read(as *Request) ([]object, error) {
	request, err := http.NewRequestWithContext(as.Context(), http.MethodGet, r.networkURL+"/v2.0/security-groups", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("X-Auth-Token", as.Header.Get("X-Auth-Token"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the listing answered %s", response.Status)
	}
	var listing struct {
		Groups []object `json:"security_groups"`
	}
	err = json.NewDecoder(response.Body).Decode(&listing)
	return listing.Groups, err
}

func (r *replica) groups() (groups []object, behind bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pending = slices.DeleteFunc(r.pending, func(s snapshot) bool { return time.Now().After(s.until) })
	if len(r.pending) == 0 {
		return nil, false
	}
	return r.pending[0].groups, true
}

// answerFrom returns nil for a read of anything but groups and rules. A listing is one page.
func answerFrom(groups []object, req *Request) *Response {
	path := strings.Split(strings.TrimPrefix(strings.TrimSuffix(req.Path, ".json"), "/v2.0/"), "/")
	all, member, notFound := groups, "security_group", "SecurityGroupNotFound"
	switch path[0] {
	case "security-groups":
	case "security-group-rules":
		all, member, notFound = rulesIn(encode(groups)), "security_group_rule", "SecurityGroupRuleNotFound"
	default:
		return nil
	}
	answer := func(member string, value any) *Response {
		return JSON(http.StatusOK, string(encode(object{member: value})))
	}
	if len(path) == 1 {
		found := []object{}
		for _, o := range all {
			if matches(o, req.Query) && !req.Query.Has("marker") {
				found = append(found, withFields(o, req.Query["fields"]))
			}
		}
		return answer(member+"s", found)
	}
	switch i := slices.IndexFunc(all, func(o object) bool { return o["id"] == path[1] }); {
	case i < 0:
		return Failure(OpenStack, http.StatusNotFound, notFound, path[1]+" does not exist")
	case len(path) > 2:
		return answer("tags", all[i]["tags"])
	default:
		return answer(member, withFields(all[i], req.Query["fields"]))
	}
}

func matches(o object, query url.Values) bool {
	for field, wanted := range query {
		value, filters := o[field]
		if tags, ok := value.([]any); ok {
			if slices.ContainsFunc(strings.Split(wanted[0], ","), func(tag string) bool { return !slices.Contains(tags, any(tag)) }) {
				return false
			}
		} else if filters && !slices.Contains(wanted, fmt.Sprint(value)) {
			return false
		}
	}
	return true
}

func withFields(o object, fields []string) object {
	o = maps.Clone(o)
	maps.DeleteFunc(o, func(field string, _ any) bool { return len(fields) > 0 && !slices.Contains(fields, field) })
	return o
}
