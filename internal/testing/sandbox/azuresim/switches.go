package azuresim

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// Switches is the behaviour that can be changed while the simulator runs. The zero value is the fastest.
type Switches struct {
	// Latency delays each answer from ARM. The request has taken effect by then.
	Latency time.Duration
	// OperationTime is how long a write to a zone or a link takes. Azure takes 30 to 60 s.
	OperationTime time.Duration
	// RetryAfter is the wait that an operation asks for between polls. Azure asks for 10 to 30 s.
	RetryAfter time.Duration

	// ThrottleARM turns on ARM's buckets: 250 reads refilled at 25 a second, and 200 writes and 200
	// deletes at 10 a second.
	ThrottleARM bool
	// ThrottleDNS turns on the limits of Private DNS, such as 60 record creates a minute in each zone.
	ThrottleDNS bool
	// FixedWindows counts them by the minutes of the clock, and not over the last 60 s. SharedWriteLimit
	// counts creates and updates together. What Azure does is not known.
	FixedWindows, SharedWriteLimit bool
	// MaxPageSize is the largest $top that a list accepts, if it is not 1,000.
	MaxPageSize int

	// AbsentAfterCreate is how long a new zone or link reads as absent once its operation has succeeded.
	AbsentAfterCreate time.Duration
	// ParentLag is how long requests for a new zone's links and record sets get ParentResourceNotFound.
	ParentLag time.Duration
	// VisibleAfterDelete is how long a zone or link can still be read once its delete has succeeded.
	VisibleAfterDelete time.Duration
	// LinksLinger is how long a deleted link goes on blocking the delete of its zone.
	LinksLinger time.Duration
	// ListLag is how long a new record set, link or zone is left out of lists, although a GET finds it.
	ListLag time.Duration
	// RegistrationTime is how long virtualNetworkLinkState stays InProgress after the operation that
	// turned registration on.
	RegistrationTime time.Duration

	// HideOperations makes a GET during an operation show what was there before it, which for a create
	// is nothing. Otherwise provisioningState is Creating, Updating or Deleting. What Azure does is not known.
	HideOperations bool
	// LateLinkConflicts accepts a link that conflicts with another and fails its operation. Otherwise
	// the PUT gets a 409. What Azure does is not known.
	LateLinkConflicts bool
	// RefuseDefaultPolicy refuses even resolutionPolicy Default outside zones that begin with "privatelink.".
	// What Azure does is not known.
	RefuseDefaultPolicy bool

	// PolicyTags are put on each zone and link that is written, in place of any with the same key, as
	// an Azure Policy with a modify effect does.
	PolicyTags map[string]string
}

// switchboard is one setting of the switches, with what has been spent under it.
type switchboard struct {
	Switches
	quotas map[string]*quota // by lower-case subscription
}

// Set replaces the switches, and refills the throttling limits. Operations under way keep the old ones.
func (s *Server) Set(switches Switches) { s.SetFor("", switches) }

// SetFor is Set for one scope, which is the ID of a subscription, resource group, zone or link. The
// narrowest scope wins and has throttling limits of its own, so parallel tests can share a simulator.
// Polls belong to the resource group.
func (s *Server) SetFor(scope string, switches Switches) {
	s.lock()
	defer s.mu.Unlock()
	s.switches[strings.ToLower(scope)] = &switchboard{Switches: switches, quotas: map[string]*quota{}}
}

func (s *Server) switchesFor(path string) *switchboard {
	scope := strings.ToLower(path)
	for s.switches[scope] == nil {
		scope = scope[:max(0, strings.LastIndex(scope, "/"))]
	}
	return s.switches[scope]
}

// within reports whether a lower-case ID is the scope or lies under it.
func within(id, scope string) bool {
	rest, ok := strings.CutPrefix(id, scope)
	return ok && (rest == "" || rest[0] == '/')
}

type failure struct{ scope, code string }

// FailNextOperation makes the next operation on a zone or link within the scope ("" for any) fail with
// the code. The object is left in provisioningState Failed: a new one as it was sent, an old one unchanged.
func (s *Server) FailNextOperation(scope, code string) {
	s.lock()
	defer s.mu.Unlock()
	s.failures = append(s.failures, failure{strings.ToLower(scope), code})
}

func (s *Server) takeFailure(path string) *errorDetail {
	i := slices.IndexFunc(s.failures, func(f failure) bool { return within(strings.ToLower(path), f.scope) })
	if i < 0 {
		return nil
	}
	code := s.failures[i].code
	s.failures = slices.Delete(s.failures, i, i+1)
	return problem(code, "The operation could not be completed.")
}

type denial struct {
	scope   string
	methods []string
}

// Forbid answers 403 to requests within the scope, until allow is called. If HTTP methods are given,
// it refuses only those.
func (s *Server) Forbid(scope string, methods ...string) (allow func()) {
	s.lock()
	defer s.mu.Unlock()
	d := &denial{strings.ToLower(scope), methods}
	s.denials[d] = true
	return func() {
		s.lock()
		defer s.mu.Unlock()
		delete(s.denials, d)
	}
}

func (s *Server) authorize(r *request) *reply {
	for d := range s.denials {
		if !within(strings.ToLower(r.URL.Path), d.scope) || len(d.methods) > 0 && !slices.Contains(d.methods, r.Method) {
			continue
		}
		action := "Microsoft.Resources/subscriptions/resourceGroups"
		if r.kind != "" {
			action = strings.TrimSuffix("Microsoft.Network/"+r.kind+"/"+r.childKind, "/")
		}
		return armError(http.StatusForbidden, "AuthorizationFailed",
			"The client '%s' with object id '%s' does not have authorization to perform action '%s/%s' over scope '%s' or the scope is invalid. "+
				"If access was recently granted, please refresh your credentials.", ClientID, objectID, action, r.verb(), r.URL.Path)
	}
	return nil
}
