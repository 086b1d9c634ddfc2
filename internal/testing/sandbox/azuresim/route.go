package azuresim

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

const zoneType = "Microsoft.Network/privateDnsZones"

var apiVersions = []string{"2018-09-01", "2020-01-01", "2020-06-01", "2024-06-01"}

// target is an ARM path taken apart, spelt as the client sent it.
type target struct {
	subscription, group string
	// kind and name are the Microsoft.Network resource; childKind and child are what lies under it.
	kind, name, childKind, child string
	malformed                    bool
}

func parseTarget(path string) target {
	rest := strings.Split(strings.Trim(path, "/"), "/")
	after := func(keyword string) string {
		if len(rest) < 2 || !strings.EqualFold(rest[0], keyword) {
			return ""
		}
		value := rest[1]
		rest = rest[2:]
		return value
	}
	t := target{subscription: after("subscriptions"), group: after("resourceGroups")}
	namespace := after("providers")
	if namespace == "" {
		t.malformed = len(rest) > 0
		return t
	}
	t.malformed = !strings.EqualFold(namespace, "Microsoft.Network") || len(rest) == 0 || len(rest) > 4 || slices.Contains(rest, "")
	rest = append(rest, "", "", "", "")
	t.kind, t.name, t.childKind, t.child = rest[0], rest[1], rest[2], rest[3]
	return t
}

func (t target) isLink() bool { return strings.EqualFold(t.childKind, "virtualNetworkLinks") }

// request is one call to ARM, with the switches and the time that hold for it.
type request struct {
	*http.Request
	*switchboard
	target
	body []byte
	now  time.Time
}

func (r *request) apiVersion() string { return r.URL.Query().Get("api-version") }

func (r *request) decode(into any) *reply {
	if err := json.Unmarshal(r.body, into); err != nil {
		return armError(http.StatusBadRequest, "InvalidRequestContent", "The request content was invalid and could not be deserialized: '%v'.", err)
	}
	return nil
}

// verb is the request's method as ARM names it in actions and messages.
func (r *request) verb() string {
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		return "read"
	case http.MethodDelete:
		return "delete"
	}
	return "write"
}

func (s *Server) route(r *request) *reply {
	if refusal := s.admit(r); refusal != nil {
		return refusal
	}
	if r.kind == "" {
		return s.serveGroup(r)
	}
	g := s.groups[strings.ToLower(groupID(r.subscription, r.group))]
	if g == nil && r.group != "" {
		return groupNotFound(r)
	}
	switch kind := strings.ToLower(r.kind); {
	case kind == "privatednsoperationstatuses" || kind == "privatednsoperationresults":
		return s.poll(r, kind == "privatednsoperationresults")
	case kind != "privatednszones":
		return armError(http.StatusBadRequest, "InvalidResourceType", "The resource type '%s' could not be found in the namespace 'Microsoft.Network'.", r.kind)
	}
	return s.serveDNS(r, g)
}

func (s *Server) serveDNS(r *request, g *group) *reply {
	if refusal := r.throttleDNS(g); refusal != nil {
		return refusal
	}
	switch {
	case r.name == "":
		return s.listZones(r)
	case g == nil:
		return unsupportedPath(r)
	case r.childKind == "":
		return s.serveZone(r, g)
	case r.isLink():
		return s.serveLinks(r, g)
	}
	return serveRecordSets(r, g)
}

// admit makes the checks that ARM's gateway makes before it looks for a resource.
func (s *Server) admit(r *request) *reply {
	switch version := r.apiVersion(); {
	case version == "":
		return armError(http.StatusBadRequest, "MissingApiVersionParameter", "The api-version query parameter (?api-version=) is required for all requests.")
	case r.malformed:
		return unsupportedPath(r)
	case !s.hasSubscription(r.subscription):
		return armError(http.StatusNotFound, "SubscriptionNotFound", "The subscription '%s' could not be found.", r.subscription)
	case r.kind != "" && !slices.Contains(apiVersions, version):
		return armError(http.StatusBadRequest, "NoRegisteredProviderFound",
			"No registered resource provider found for location 'global' and API version '%s' for type '%s'. The supported api-versions are '%s'.",
			version, r.kind, strings.Join(apiVersions, ", "))
	case !slices.Contains([]string{http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete}, r.Method),
		r.Method != http.MethodGet && r.isCollection():
		return armError(http.StatusMethodNotAllowed, "MethodNotAllowed", "The requested resource does not support http method '%s'.", r.Method)
	}
	if refusal := s.authorize(r); refusal != nil {
		return refusal
	}
	return r.throttle()
}

func (t target) isCollection() bool {
	return t.kind != "" && t.name == "" || t.childKind != "" && t.child == "" || t.kind == "" && t.group == ""
}

func unsupportedPath(r *request) *reply {
	return armError(http.StatusBadRequest, "InvalidResourceType", "The simulator serves resource groups and %s only, not '%s'.", zoneType, r.URL.Path)
}

func resourceNotFound(r *request) *reply {
	name := r.name
	if r.child != "" {
		name += "/virtualNetworkLinks/" + r.child
	}
	return armError(http.StatusNotFound, "ResourceNotFound",
		"The Resource '%s/%s' under resource group '%s' was not found. For more details please go to https://aka.ms/ARMResourceNotFoundFix",
		zoneType, name, r.group).with("X-Ms-Failure-Cause", "gateway")
}

func parentNotFound(r *request) *reply {
	return armError(http.StatusNotFound, "ParentResourceNotFound",
		"Failed to perform '%s' on resource(s) of type 'privateDnsZones/%s', because the parent resource '%s' could not be found.",
		r.verb(), r.childKind, ZoneID(r.subscription, r.group, r.name)).with("X-Ms-Failure-Cause", "gateway")
}
