package proxy

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/url"
	"slices"
	"sync"
)

type journal struct {
	lines io.Writer

	mu      sync.Mutex
	entries []*Entry
}

// begin notes a request as it arrives. finish must be called before the reply is sent, so that a client that has
// its answer finds it in the log.
func (j *journal) begin(req *Request) (finish func(status int)) {
	entry := &Entry{Request: *req}
	if j.lines == nil {
		entry.Query, entry.Header = url.Values(http.Header(req.Query).Clone()), req.Header.Clone()
		entry.Body = bytes.Clone(req.Body)
		j.mu.Lock()
		j.entries = append(j.entries, entry)
		j.mu.Unlock()
	}
	return func(status int) {
		j.mu.Lock()
		defer j.mu.Unlock()
		entry.Status = status
		if j.lines != nil && entry.API {
			j.writeLine(entry)
		}
	}
}

func (j *journal) writeLine(e *Entry) {
	line := struct {
		Backend Backend `json:"backend"`
		Method  string  `json:"method"`
		Path    string  `json:"path"`
		Status  int     `json:"status"`
	}{e.Backend, e.Method, e.Path, e.Status}
	if err := json.NewEncoder(j.lines).Encode(line); err != nil {
		log.Printf("writing the request log: %v", err)
	}
}

// AllRequests lists every request since the last reset in order of arrival, sign-in and discovery included.
func (j *journal) AllRequests() []Entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	entries := make([]Entry, len(j.entries))
	for i, entry := range j.entries {
		entries[i] = *entry
	}
	return entries
}

// Requests lists the API requests since the last reset.
func (j *journal) Requests() []Entry {
	return slices.DeleteFunc(j.AllRequests(), func(e Entry) bool { return !e.API })
}

// Writes lists the API requests since the last reset that could change a backend, whether or not they did.
func (j *journal) Writes() []Entry {
	return slices.DeleteFunc(j.Requests(), func(e Entry) bool { return !e.IsWrite() })
}

// ResetRequests empties the log.
func (j *journal) ResetRequests() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = nil
}
