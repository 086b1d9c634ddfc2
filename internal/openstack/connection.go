// Package openstack connects to Neutron: settings, sign-in, requests and the classes of their errors.
package openstack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"golang.org/x/sync/semaphore"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/redact"
	"terraform-provider-reconcile/internal/retry"
)

// Options is what the provider gives a connection.
type Options struct {
	Settings Settings
	// Unknown says that some setting waits on another resource.
	Unknown   bool
	UserAgent string
	Secrets   *redact.Secrets
}

// Connection is one project on one Neutron. It reads no file and makes no request until it is used.
type Connection struct {
	options           Options
	keystone, neutron service
	writes            atomic.Int64

	// turn is held to use the fields below. Unlike a mutex, waiting for it honours a context.
	turn    *semaphore.Weighted
	signer  *signer
	session *session
	expired bool
	// refused is a sign-in that failed for good. Repeating a wrong password could lock the account.
	refused error
}

// Connect returns a connection.
func Connect(options Options) *Connection {
	return &Connection{
		options:  options,
		keystone: service{name: "Keystone", advice: "check auth_url (OS_AUTH_URL)"},
		neutron:  service{name: "Neutron", advice: "check region, endpoint_type and network_endpoint"},
		turn:     semaphore.NewWeighted(1),
	}
}

// current returns the session, after signing in if there is none or Neutron has turned down its token.
func (c *Connection) current(ctx context.Context, turnedDown *session) (*session, error) {
	if c.options.Unknown {
		return nil, engine.ErrSettingsUnknown
	}
	if err := c.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.turn.Release(1)
	c.expired = c.expired || c.session == turnedDown
	if c.refused == nil && c.signer == nil {
		c.signer, c.refused = c.newSigner()
	}
	if c.refused != nil || !c.expired {
		return c.session, c.refused
	}

	fresh, err := c.signer.signIn(ctx, &c.keystone)
	if err != nil {
		if class, _ := retry.Classify(err); class == retry.ClassTerminal && ctx.Err() == nil {
			c.refused = err
		}
		return nil, err
	}
	c.options.Secrets.Add(fresh.client.Token())
	c.session, c.expired = fresh, false
	return fresh, nil
}

// Project returns the ID of the project that the connection works in.
func (c *Connection) Project(ctx context.Context) (string, error) {
	session, err := c.current(ctx, nil)
	if err != nil {
		return "", err
	}
	return session.project, nil
}

// Scope implements [engine.Scoper].
func (c *Connection) Scope(ctx context.Context) (string, error) {
	session, err := c.current(ctx, nil)
	if err != nil {
		return "", err
	}
	if session.region == "" {
		return "project " + session.project, nil
	}
	return "project " + session.project + " of region " + session.region, nil
}

// Request is one call to Neutron.
type Request struct {
	Method string
	// Path is the segments after the API version. Each is escaped, so none can address something else.
	Path  []string
	Query url.Values
	// Member is the key that Neutron wraps a body in, in both directions: "security_group".
	Member string
	// ReplyMember is the reply's key, where it is not Member.
	ReplyMember string
	// Body is sent as JSON, and Into receives the reply. Either may be nil.
	Body, Into any
	// Revision makes the request conditional.
	Revision *int
}

// Do makes one request, and classes its error.
func (c *Connection) Do(ctx context.Context, request Request) error {
	if request.Method != http.MethodGet {
		c.writes.Add(1)
		defer c.writes.Add(1)
	}
	_, err := c.exchange(ctx, request)
	return err
}

// Writes returns a number that changes whenever a write begins or ends.
func (c *Connection) Writes() int64 { return c.writes.Load() }

// List reads every page of a collection. It pages by marker, so no link in a reply is ever followed.
func List[T any](ctx context.Context, c *Connection, collection string, query url.Values, id func(T) string) ([]T, error) {
	member := strings.ReplaceAll(collection, "-", "_")
	paged := url.Values{}
	maps.Copy(paged, query)
	var all []T
	for {
		var page []T
		reply, err := c.exchange(ctx, Request{Method: http.MethodGet, Path: []string{collection}, Query: paged, Member: member, Into: &page})
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
		if len(page) == 0 || !hasNext(reply[member+"_links"]) {
			return all, nil
		}
		last := id(page[len(page)-1])
		if last == paged.Get("marker") {
			return nil, fmt.Errorf("the listing of %s does not get past %s", collection, last)
		}
		paged.Set("marker", last)
		paged.Set("limit", strconv.Itoa(len(page)))
	}
}

func hasNext(raw json.RawMessage) bool {
	var links []gophercloud.Link
	if json.Unmarshal(raw, &links) != nil {
		return false
	}
	next, _ := gophercloud.ExtractNextURL(links)
	return next != ""
}

func (c *Connection) exchange(ctx context.Context, request Request) (map[string]json.RawMessage, error) {
	session, err := c.current(ctx, nil)
	if err != nil {
		return nil, err
	}
	address, err := request.url(session.networkURL)
	if err != nil {
		return nil, err
	}

	var reply map[string]json.RawMessage
	options := gophercloud.RequestOpts{OkCodes: []int{http.StatusCreated, http.StatusNoContent}}
	if request.Body != nil {
		options.JSONBody = map[string]any{request.Member: request.Body}
	}
	if request.Into != nil {
		options.JSONResponse, options.OkCodes = &reply, []int{http.StatusOK, http.StatusCreated}
	}
	if request.Revision != nil {
		options.MoreHeaders = map[string]string{"If-Match": "revision_number=" + strconv.Itoa(*request.Revision)}
	}
	began := time.Now()
	if _, err := session.client.Request(ctx, request.Method, address, &options); err != nil { //nolint:bodyclose // gophercloud closes it.
		if !gophercloud.ResponseCodeIs(err, http.StatusUnauthorized) {
			return nil, c.neutron.classify(began, err)
		}
		_, err = c.current(ctx, session)
		return nil, cmp.Or(err, c.neutron.doubt(began, errors.New("the token was turned down by "+session.networkURL)))
	}
	if request.Into != nil {
		key := cmp.Or(request.ReplyMember, request.Member)
		member := reply[key]
		if len(member) == 0 || string(member) == "null" {
			return nil, c.neutron.garbled(began, errors.New("it holds no "+key))
		}
		if err := json.Unmarshal(member, request.Into); err != nil {
			return nil, c.neutron.garbled(began, err)
		}
	}
	c.neutron.host.Answered()
	return reply, nil
}

func (r Request) url(root string) (string, error) {
	segments := make([]string, len(r.Path))
	for i, segment := range r.Path {
		// Neutron decodes a path before it routes it, so escaping would not keep a slash in its segment.
		if strings.Trim(segment, ".") == "" || strings.Contains(segment, "/") {
			return "", fmt.Errorf("%q cannot be part of a Neutron URL", segment)
		}
		segments[i] = url.PathEscape(segment)
	}
	address := root + strings.Join(segments, "/")
	if len(r.Query) > 0 {
		address += "?" + r.Query.Encode()
	}
	return address, nil
}
