package openstack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/transport"
)

// Error is a refusal in Neutron's or Keystone's own words. A page from a gateway is never one,
// whatever its status.
type Error struct {
	Service string
	Status  int
	// Type is Neutron's name for the fault, such as "SecurityGroupNotFound".
	Type    string
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s answered %d %s: %s", e.Service, e.Status, cmp.Or(e.Type, http.StatusText(e.Status)), e.Message)
}

// HasType reports whether err is a refusal of one of the types.
func HasType(err error, types ...string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(types, refusal.Type)
}

// HasStatus reports whether err is a refusal with one of the statuses.
func HasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(statuses, refusal.Status)
}

// strayReply is an error reply that is not in the service's words.
type strayReply struct {
	error
	status int
}

// Withheld reports whether the service, or a gateway in front of it, answered 403 or 404.
func Withheld(err error) bool {
	statuses := []int{http.StatusForbidden, http.StatusNotFound}
	stray, ok := errors.AsType[strayReply](err)
	return ok && slices.Contains(statuses, stray.status) || HasStatus(err, statuses...)
}

// service classes the failures of Keystone or Neutron.
type service struct {
	name string
	// advice says which setting to check if something else answers in the service's place.
	advice string
	host   retry.Host
}

// doubt classes a failure that is a passing fault in a service that works, and otherwise a wrong setting.
func (s *service) doubt(began time.Time, err error) error {
	if s.host.Failed(began) {
		return fmt.Errorf("%w; %s", err, s.advice)
	}
	return retry.Transient(err)
}

// garbled is the error for a reply that reports success and is not what was asked for.
func (s *service) garbled(began time.Time, cause error) error {
	return s.doubt(began, fmt.Errorf("the reply is not one of %s's (%w)", s.name, cause))
}

// classify classes gophercloud's error for a request that began at the given time.
func (s *service) classify(began time.Time, err error) error {
	if unanswered := transport.Unanswered(err); unanswered != nil {
		return unanswered
	}
	reply, ok := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !ok {
		return s.garbled(began, err)
	}
	if refusal := s.refusal(reply); refusal != nil {
		if refusal.Status != http.StatusUnauthorized {
			s.host.Answered()
		}
		return transport.ByStatus(refusal, reply.Actual, reply.ResponseHeader)
	}

	err = fmt.Errorf("%s answered %d %s, and not in %s's words", reply.URL, reply.Actual, http.StatusText(reply.Actual), s.name)
	if location := reply.ResponseHeader.Get("Location"); location != "" {
		err = fmt.Errorf("%s redirects to %s, where credentials are not sent", reply.URL, location)
	}
	classed := transport.ByStatus(err, reply.Actual, reply.ResponseHeader)
	if class, _ := retry.Classify(classed); class == retry.ClassTransient || reply.Actual == http.StatusRequestEntityTooLarge {
		return classed
	}
	return s.doubt(began, strayReply{err, reply.Actual})
}

func (s *service) refusal(reply gophercloud.ErrUnexpectedResponseCode) *Error {
	type fault struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	var body struct {
		Neutron  *fault `json:"NeutronError"`
		Keystone *fault `json:"error"`
	}
	decoded := json.Unmarshal(reply.Body, &body) == nil
	found := cmp.Or(body.Neutron, body.Keystone)
	if !decoded || found == nil {
		return nil
	}
	return &Error{Service: s.name, Status: reply.Actual, Type: found.Type, Message: strings.TrimRight(found.Message, ". \n")}
}
