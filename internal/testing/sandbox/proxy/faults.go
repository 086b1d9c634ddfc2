package proxy

import (
	"fmt"
	"net/http"
	"strings"
)

// Drop closes the connection before the backend sees the request. Go's HTTP client repeats a GET by itself when
// that happens on a reused connection, so a client that must fail needs From, not At.
func Drop(*Request, Next) *Response { return nil }

// LoseReply lets the backend act, and then closes the connection.
func LoseReply(_ *Request, next Next) *Response {
	next()
	return nil
}

// CutBody lets the backend act, and closes the connection half way through the reply.
func CutBody(_ *Request, next Next) *Response {
	resp := next()
	if resp != nil {
		resp.CutOff = true
	}
	return resp
}

// Hang never answers, and the backend never sees the request.
func Hang(req *Request, _ Next) *Response {
	<-req.Context().Done()
	return nil
}

// GatewayPage answers 502 in HTML, as a load balancer does.
func GatewayPage(*Request, Next) *Response {
	return &Response{
		Status: http.StatusBadGateway,
		Header: http.Header{"Content-Type": {"text/html"}},
		Body:   []byte("<html>\n<head><title>502 Bad Gateway</title></head>\n<body><h1>502 Bad Gateway</h1></body>\n</html>\n"),
	}
}

// ExpiredToken answers 401, as the backend does to a token that has run out.
func ExpiredToken(req *Request, _ Next) *Response {
	switch req.Backend {
	case Azure:
		return Failure(Azure, http.StatusUnauthorized, "ExpiredAuthenticationToken", "The access token has expired.")
	case OpenStack: // Keystone's middleware answers, not Neutron
		return JSON(http.StatusUnauthorized,
			`{"error":{"code":401,"title":"Unauthorized","message":"The request you have made requires authentication."}}`)
	default:
		return Failure(req.Backend, http.StatusUnauthorized, "Unauthorized", "Unauthorized")
	}
}

// Status answers with an error in the backend's own format. A 429 asks for a wait of one second.
func Status(status int) Hook {
	return func(req *Request, _ Next) *Response {
		text := http.StatusText(status)
		resp := Failure(req.Backend, status, strings.ReplaceAll(text, " ", ""), "injected fault: "+text)
		if status == http.StatusTooManyRequests {
			resp.Header.Set("Retry-After", "1")
		}
		return resp
	}
}

// TransientFaults lists the faults that a client must ride out.
func TransientFaults() []Hook {
	return []Hook{
		Status(http.StatusTooManyRequests), Status(http.StatusInternalServerError), Status(http.StatusServiceUnavailable),
		Drop, LoseReply, CutBody, GatewayPage, ExpiredToken,
	}
}

// Failure is an error reply in a backend's own format.
func Failure(backend Backend, status int, code, message string) *Response {
	switch backend {
	case Azure:
		return JSON(status, fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, message))
	case OpenStack:
		return JSON(status, fmt.Sprintf(`{"NeutronError":{"type":%q,"message":%q,"detail":""}}`, code, message))
	default:
		return JSON(status, fmt.Sprintf(
			`{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","reason":%q,"message":%q,"code":%d}`,
			code, message, status))
	}
}

// JSON is a reply with a JSON body.
func JSON(status int, body string) *Response {
	return &Response{Status: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(body)}
}
