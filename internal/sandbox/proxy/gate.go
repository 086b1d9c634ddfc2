package proxy

// Gate holds requests until a test lets them go, one by one. Intercept with its Hold method, and receive from it.
type Gate chan *Held

// Held is a request that waits at a gate. The backend has not seen it.
type Held struct {
	*Request

	verdict chan Hook
	done    chan *Response
}

// Hold is the gate's hook.
func (g Gate) Hold(req *Request, next Next) *Response {
	held := &Held{Request: req, verdict: make(chan Hook, 1), done: make(chan *Response, 1)}
	defer close(held.done)
	select {
	case g <- held:
	case <-req.Context().Done():
		return nil
	}
	select {
	case hook := <-held.verdict:
		resp := hook(req, next)
		held.done <- resp
		return resp
	case <-req.Context().Done():
		return nil
	}
}

// Pass lets the request go, and returns the backend's reply: nil if the client had given up.
func (h *Held) Pass() *Response {
	return h.Apply(func(_ *Request, next Next) *Response { return next() })
}

// Apply lets the request go through hook, such as Drop or LoseReply, and returns once hook has.
func (h *Held) Apply(hook Hook) *Response {
	h.verdict <- hook
	return <-h.done
}
