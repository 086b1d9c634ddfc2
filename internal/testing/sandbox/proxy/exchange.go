package proxy

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
)

// Backend names one of the three APIs.
type Backend string

// The backends, as the request log spells them.
const (
	Azure      Backend = "azure"
	OpenStack  Backend = "openstack"
	Kubernetes Backend = "kubernetes"
)

// Request is a request on its way to a backend. A hook may change its Query, Header and Body.
type Request struct {
	Backend Backend
	Method  string
	Path    string
	Query   url.Values
	Header  http.Header
	Body    []byte
	// API is false for sign-in and the discovery of endpoints.
	API bool

	ctx context.Context
}

// Context ends when the client gives up or the proxy closes. A hook that blocks must watch it.
func (r *Request) Context() context.Context { return r.ctx }

// IsWrite reports whether the request can change the backend.
func (r *Request) IsWrite() bool { return r.Method != http.MethodGet && r.Method != http.MethodHead }

// Response is a reply on its way to the client. A nil *Response drops the connection.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	// CutOff drops the connection half way through the body.
	CutOff bool
}

// Next passes the request on, to the remaining hooks and then the backend.
type Next func() *Response

// Hook decides what becomes of a request. It may edit it, block, answer without calling next, or edit or discard
// what next returns. Hooks run concurrently.
type Hook func(req *Request, next Next) *Response

// Entry is a request as the client sent it, and the status that the client got: 0 for none.
type Entry struct {
	Request
	Status int
}

func (e Entry) String() string {
	return fmt.Sprintf("%s %s %s %d", e.Backend, e.Method, e.Path, e.Status)
}
