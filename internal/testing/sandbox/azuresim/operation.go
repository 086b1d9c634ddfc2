package azuresim

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// The values of provisioningState.
const (
	creating  = "Creating"
	updating  = "Updating"
	deleting  = "Deleting"
	succeeded = "Succeeded"
	failed    = "Failed"
)

// resource is what zones and links share: ARM tracks them, and only operations change them.
type resource struct {
	id, name, etag string
	tags           map[string]string // replaced whole, never edited
	state          string            // as the last operation left it; Creating until the first has ended
	operation      *operation        // the one under way

	readableAt, listedAt time.Time
	// A deleted resource can be read until goneAt.
	deleted bool
	goneAt  time.Time
}

// shown returns the provisioningState that a GET gives, and false if it gives a 404.
func (res *resource) shown(now time.Time) (string, bool) {
	switch op := res.operation; {
	case res.deleted:
		return res.state, now.Before(res.goneAt)
	case now.Before(res.readableAt):
		return "", false
	case op != nil && !op.switches.HideOperations:
		return op.activity, true
	}
	return res.state, res.state != creating
}

func (res *resource) listed(now time.Time) bool {
	_, ok := res.shown(now)
	return ok && !now.Before(res.listedAt)
}

type operation struct {
	activity string
	switches Switches
	endsAt   time.Time
	err      *errorDetail
	finish   func()
	done     bool
}

// begin starts an operation on a resource. If it succeeds, commit is called with the time at which it ended.
func (s *Server) begin(r *request, res *resource, activity string, commit func(at time.Time)) *reply {
	op := &operation{activity: activity, err: s.takeFailure(r.URL.Path)}
	res.operation = op
	op.finish = func() {
		res.operation = nil
		if op.err != nil {
			res.state, res.etag = failed, newUUID()
			return
		}
		res.state = succeeded
		switch activity {
		case creating:
			res.readableAt, res.listedAt = op.endsAt.Add(op.switches.AbsentAfterCreate), op.endsAt.Add(op.switches.ListLag)
			res.etag = newUUID()
		case updating:
			res.etag = newUUID()
		case deleting:
			res.deleted, res.goneAt = true, op.endsAt.Add(op.switches.VisibleAfterDelete)
		}
		commit(op.endsAt)
	}
	return s.accept(r, op)
}

// failLater accepts a write and fails its operation, which touches nothing.
func (s *Server) failLater(r *request, err *errorDetail) *reply {
	return s.accept(r, &operation{err: err, finish: func() {}})
}

func (s *Server) accept(r *request, op *operation) *reply {
	id := newUUID()
	op.switches, op.endsAt = r.Switches, r.now.Add(r.OperationTime)
	s.operations[id] = op
	s.running = append(s.running, op)
	if r.Method == http.MethodDelete {
		return op.accepted(r, id, nil)
	}
	return op.accepted(r, id, struct{}{})
}

func (op *operation) accepted(r *request, id string, body any) *reply {
	url := func(kind string) string {
		return baseURL(r.Request) + groupID(r.subscription, r.group) + "/providers/Microsoft.Network/" + kind + "/" + id + "?api-version=" + r.apiVersion()
	}
	return respond(http.StatusAccepted, body).
		with("Azure-AsyncOperation", url("privateDnsOperationStatuses")).
		with("Location", url("privateDnsOperationResults")).
		retryAfter(op.switches.RetryAfter)
}

func (s *Server) finishDue(now time.Time) {
	s.running = slices.DeleteFunc(s.running, func(op *operation) bool {
		if op.done = !now.Before(op.endsAt); op.done {
			op.finish()
			op.finish = nil
		}
		return op.done
	})
}

type operationStatus struct {
	Error  *errorDetail `json:"error,omitempty"`
	Status string       `json:"status"`
}

// poll answers at an operation's Azure-AsyncOperation URL, or at its Location if result is set.
func (s *Server) poll(r *request, result bool) *reply {
	switch op := s.operations[strings.ToLower(r.name)]; {
	case op == nil:
		return dnsError(http.StatusNotFound, "NotFound", "The operation '%s' was not found.", r.name)
	case !op.done:
		return op.accepted(r, r.name, operationStatus{Status: "InProgress"})
	case op.err == nil:
		return respond(http.StatusOK, operationStatus{Status: succeeded})
	case !result:
		return respond(http.StatusOK, operationStatus{Status: failed, Error: op.err})
	case op.err.Code == preconditionFailed:
		return respond(http.StatusPreconditionFailed, op.err)
	case op.err.Code == "Conflict":
		return respond(http.StatusConflict, op.err)
	default:
		return respond(http.StatusBadRequest, op.err)
	}
}

// busy refuses a second operation on one object.
func (res *resource) busy() *reply {
	if res.operation == nil {
		return nil
	}
	return dnsError(http.StatusConflict, "Conflict",
		"Another operation is pending for requested object. Operation group '%s' already has 1 operations like '%s' queued.", res.id, res.operation.activity)
}
