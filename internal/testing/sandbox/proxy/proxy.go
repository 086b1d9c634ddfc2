// Package proxy stands between a client and the sandbox's backends. It logs requests, and lets tests fail, hold
// and rewrite them.
package proxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Proxy is one request log and one chain of hooks, in front of any number of routes.
type Proxy struct {
	journal

	ctx   context.Context
	close context.CancelFunc

	mu      sync.Mutex
	hooks   []*Hook
	servers []*http.Server
}

// New returns a proxy without routes. It keeps its log in memory, or, if lines is not nil, writes a JSON line
// there for each API request.
func New(lines io.Writer) *Proxy {
	ctx, cancel := context.WithCancel(context.Background())
	return &Proxy{journal: journal{lines: lines}, ctx: ctx, close: cancel}
}

// Route is one server behind the proxy.
type Route struct {
	Backend  Backend
	Upstream http.Handler
	// IsAPI tells API requests from sign-in and discovery.
	IsAPI func(path string) bool
	// TLS is nil for plain HTTP.
	TLS *tls.Config
}

// Listen serves a route on a free loopback port, and returns its URL.
func (p *Proxy) Listen(route Route) (string, error) {
	listener, err := new(net.ListenConfig).Listen(p.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	scheme := "http"
	if route.TLS != nil {
		// HTTP/1.1 only, so that a dropped connection fails one request and not its neighbours.
		listener, scheme = tls.NewListener(listener, route.TLS), "https"
	}
	server := &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.serve(route, w, r) }),
		BaseContext:       func(net.Listener) context.Context { return p.ctx },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(withoutHandshakes{}, "", 0),
	}
	p.mu.Lock()
	p.servers = append(p.servers, server)
	p.mu.Unlock()
	go func() { _ = server.Serve(listener) }()
	return scheme + "://" + listener.Addr().String(), nil
}

// withoutHandshakes logs a server's errors, but for the handshakes that a killed or distrustful client abandons.
type withoutHandshakes struct{}

func (withoutHandshakes) Write(line []byte) (int, error) {
	if !bytes.Contains(line, []byte("TLS handshake error")) {
		log.Print(string(line))
	}
	return len(line), nil
}

// Close drops every connection and stops listening. It may be repeated.
func (p *Proxy) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, server := range p.servers {
		_ = server.Close()
	}
	p.close()
}

// Intercept gives hook every API request until remove is called. Earlier hooks are nearer the client.
// Kubernetes watches are streamed, and pass no hook.
func (p *Proxy) Intercept(hook Hook) (remove func()) {
	return p.InterceptAll(When(func(r *Request) bool { return r.API }, hook))
}

// InterceptAll is Intercept with sign-in and discovery included.
func (p *Proxy) InterceptAll(hook Hook) (remove func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hooks = append(p.hooks, &hook)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.hooks = slices.DeleteFunc(p.hooks, func(h *Hook) bool { return h == &hook })
	}
}

func (p *Proxy) serve(route Route, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Header.Del("Accept-Encoding") // hooks read plain bodies
	req := &Request{
		Backend: route.Backend, Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Header: r.Header.Clone(), Body: body,
		API: route.IsAPI(r.URL.Path), ctx: r.Context(),
	}
	finish := p.begin(req)

	if watch, _ := strconv.ParseBool(req.Query.Get("watch")); watch && route.Backend == Kubernetes {
		route.Upstream.ServeHTTP(&streamWriter{ResponseWriter: w, onStatus: finish}, r)
		return
	}

	next := Next(func() *Response { return p.forward(route, r, req) })
	p.mu.Lock()
	for _, hook := range slices.Backward(p.hooks) {
		inner := next
		next = func() *Response { return (*hook)(req, inner) }
	}
	p.mu.Unlock()

	resp := next()
	if resp == nil {
		finish(0)
		panic(http.ErrAbortHandler)
	}
	finish(resp.Status)
	resp.write(w)
}

// forward runs under the proxy's context: a backend finishes a request even if its client has died.
func (p *Proxy) forward(route Route, original *http.Request, req *Request) *Response {
	out := original.Clone(p.ctx)
	out.Header, out.TransferEncoding = req.Header.Clone(), nil
	out.Body, out.ContentLength = io.NopCloser(bytes.NewReader(req.Body)), int64(len(req.Body))
	if query := req.Query.Encode(); query != original.URL.Query().Encode() {
		out.URL.RawQuery = query
	}
	recorder := httptest.NewRecorder()
	route.Upstream.ServeHTTP(recorder, out)
	return &Response{Status: recorder.Code, Header: recorder.Header(), Body: recorder.Body.Bytes()}
}

func (r *Response) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.Header)
	w.Header().Set("Content-Length", strconv.Itoa(len(r.Body)))
	w.WriteHeader(r.Status)
	if !r.CutOff {
		_, _ = w.Write(r.Body)
		return
	}
	if len(r.Body) > 0 { // without a body, the headers alone would be a whole reply
		_, _ = w.Write(r.Body[:len(r.Body)/2])
		_ = http.NewResponseController(w).Flush()
	}
	panic(http.ErrAbortHandler)
}

type streamWriter struct {
	http.ResponseWriter
	onStatus func(int)
}

func (w *streamWriter) WriteHeader(status int) {
	w.onStatus(status)
	w.ResponseWriter.WriteHeader(status)
}

func (w *streamWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
