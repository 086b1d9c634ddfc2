package azuresim

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"time"
)

// reply is an answer that is written after the lock is released, so its body must share nothing mutable
// with the state.
type reply struct {
	status int
	header http.Header
	body   any
}

func respond(status int, body any) *reply {
	return &reply{status: status, header: http.Header{}, body: body}
}

func (r *reply) with(name, value string) *reply {
	r.header.Set(name, value)
	return r
}

// retryAfter is sent even when zero, because azurerm waits 10 s where it is missing.
func (r *reply) retryAfter(d time.Duration) *reply {
	if d%time.Second != 0 {
		r.with("Retry-After-Ms", strconv.FormatInt(d.Milliseconds(), 10))
	}
	return r.with("Retry-After", strconv.Itoa(wholeSeconds(d)))
}

func wholeSeconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }

type errorDetail struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func problem(code, format string, args ...any) *errorDetail {
	return &errorDetail{Code: code, Message: fmt.Sprintf(format, args...)}
}

// armError is an error from ARM's gateway, which wraps it in "error".
func armError(status int, code, format string, args ...any) *reply {
	return respond(status, map[string]*errorDetail{"error": problem(code, format, args...)})
}

// dnsError is an error from Private DNS itself, which has no wrapper.
func dnsError(status int, code, format string, args ...any) *reply {
	return respond(status, problem(code, format, args...))
}

func badRequest(format string, args ...any) *reply {
	return dnsError(http.StatusBadRequest, "BadRequest", format, args...)
}

type endpoint func(*http.Request) *reply

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := e(r)
	maps.Copy(w.Header(), answer.header)
	w.Header().Set("X-Ms-Request-Id", newUUID())
	if answer.body == nil {
		w.WriteHeader(answer.status)
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(answer.status)
	_ = json.NewEncoder(w).Encode(answer.body) // fails only if the client has gone
}
