package proxy

import (
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
)

// When applies hook to the requests that match, and passes the others on.
func When(match func(*Request) bool, hook Hook) Hook {
	return func(req *Request, next Next) *Response {
		if match(req) {
			return hook(req, next)
		}
		return next()
	}
}

// On applies hook to requests of a method ("" for any) whose path contains part.
func On(method, part string, hook Hook) Hook {
	return When(func(r *Request) bool { return (method == "" || r.Method == method) && strings.Contains(r.Path, part) }, hook)
}

// At applies hook to the nth request that reaches it, counting from 1.
func At(n int, hook Hook) Hook { return counted(func(i int) bool { return i == n }, hook) }

// First applies hook to the first n requests that reach it.
func First(n int, hook Hook) Hook { return counted(func(i int) bool { return i <= n }, hook) }

func counted(match func(int) bool, hook Hook) Hook {
	var seen atomic.Int64
	return When(func(*Request) bool { return match(int(seen.Add(1))) }, hook)
}

// Randomly applies one of faults to a share of requests. A seed always gives the same sequence of choices.
func Randomly(seed uint64, share float64, faults ...Hook) Hook {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	return func(req *Request, next Next) *Response {
		mu.Lock()
		hit, fault := random.Float64() < share, faults[random.IntN(len(faults))]
		mu.Unlock()
		if hit {
			return fault(req, next)
		}
		return next()
	}
}

// Before calls edit, which may change the request or the backend, and then passes the request on.
func Before(edit func(*Request)) Hook {
	return func(req *Request, next Next) *Response {
		edit(req)
		return next()
	}
}

// After calls edit on the reply before the client gets it.
func After(edit func(*Request, *Response)) Hook {
	return func(req *Request, next Next) *Response {
		resp := next()
		if resp != nil {
			edit(req, resp)
		}
		return resp
	}
}
