package sandbox

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// tokenReuse is well within a token's hour.
const tokenReuse = 5 * time.Minute

type signIn struct {
	reply *httptest.ResponseRecorder
	at    time.Time
}

// reusingTokens answers a sign-in with Keystone's reply to the very same request. A sweep starts hundreds of runs, and
// to issue and then validate a token for each takes longer than their requests to Neutron.
func reusingTokens(keystone http.Handler) http.Handler {
	var mu sync.Mutex
	earlier := map[string]signIn{}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || r.URL.Path != "/v3/auth/tokens" {
			keystone.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body) // The proxy has it in memory.
		r.Body = io.NopCloser(bytes.NewReader(body))
		key := r.URL.RawQuery + " " + string(body)
		mu.Lock()
		defer mu.Unlock()
		last := earlier[key]
		if time.Since(last.at) > tokenReuse {
			last = signIn{httptest.NewRecorder(), time.Now()}
			if keystone.ServeHTTP(last.reply, r); last.reply.Code == http.StatusCreated {
				earlier[key] = last
			}
		}
		maps.Copy(w.Header(), last.reply.Header().Clone())
		w.WriteHeader(last.reply.Code)
		_, _ = w.Write(last.reply.Body.Bytes())
	})
}
