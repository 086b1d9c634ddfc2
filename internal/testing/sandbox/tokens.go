package sandbox

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"time"

	"terraform-provider-reconcile/internal/syncmap"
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
	var earlier syncmap.Map[string, signIn]
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || r.URL.Path != "/v3/auth/tokens" {
			keystone.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body) // The proxy has it in memory.
		r.Body = io.NopCloser(bytes.NewReader(body))
		key := r.URL.RawQuery + " " + string(body)
		last := earlier.Load(key)
		if time.Since(last.at) > tokenReuse {
			last = signIn{httptest.NewRecorder(), time.Now()}
			if keystone.ServeHTTP(last.reply, r); last.reply.Code == http.StatusCreated {
				earlier.Store(key, last)
			}
		}
		maps.Copy(w.Header(), last.reply.Header().Clone())
		w.WriteHeader(last.reply.Code)
		_, _ = w.Write(last.reply.Body.Bytes())
	})
}
