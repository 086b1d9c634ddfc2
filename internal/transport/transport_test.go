package transport

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-reconcile/internal/retry"
)

type roundTripFunc func() (*http.Response, error)

func (f roundTripFunc) RoundTrip(*http.Request) (*http.Response, error) { return f() }

// get returns the class of a request's failure, and its text.
func get(t *testing.T, through http.RoundTripper, url string) (retry.Class, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := (&http.Client{Transport: through}).Do(request)
	if err == nil {
		_ = response.Body.Close()
		return retry.ClassTerminal, ""
	}
	failure := Unanswered(err)
	if failure == nil {
		t.Fatalf("%v is no Failure", err)
	}
	class, _ := retry.Classify(failure)
	return class, failure.Error()
}

func TestOnlyAHostThatNeverAnsweredIsGivenUp(t *testing.T) {
	for answered, want := range map[bool]retry.Class{false: retry.ClassTerminal, true: retry.ClassTransient} {
		synctest.Test(t, func(t *testing.T) {
			up := answered
			watched := Watch(roundTripFunc(func() (*http.Response, error) {
				if up {
					return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
				}
				return nil, errors.New("connection refused")
			}))
			get(t, watched, "http://127.0.0.1:1")
			up = false
			for range 6 {
				if class, text := get(t, watched, "http://127.0.0.1:1"); class != retry.ClassTransient {
					t.Fatalf("a burst of failures was final: %s", text)
				}
			}
			time.Sleep(retry.Patience)
			if class, text := get(t, watched, "http://127.0.0.1:1"); class != want || !strings.Contains(text, "connection refused") {
				t.Errorf("answered before: %t; got class %v, %q", answered, class, text)
			}
		})
	}
}

func TestABackendThatIsSilentForTheFirstSecondsOfARunIsRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		up := time.Now().Add(dialTimeout)
		watched := Watch(roundTripFunc(func() (*http.Response, error) {
			if time.Now().Before(up) {
				time.Sleep(dialTimeout)
				return nil, errors.New("i/o timeout")
			}
			return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
		}))
		var resources sync.WaitGroup
		for range 10 {
			resources.Go(func() {
				if class, text := get(t, watched, "http://127.0.0.1:1"); class != retry.ClassTransient {
					t.Errorf("parallel dials gave the host up: %s", text)
				}
				if _, text := get(t, watched, "http://127.0.0.1:1"); text != "" {
					t.Errorf("the next try failed: %s", text)
				}
			})
		}
		resources.Wait()
	})
}

func TestACutOffBodyIsTransient(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, "{")
	}))
	defer server.Close()
	if class, text := get(t, Watch(New(nil)), server.URL); class != retry.ClassTransient {
		t.Errorf("got class %v, %q", class, text)
	}
}

func TestAnUntrustedServerFailsAtOnce(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	if class, text := get(t, Watch(New(nil)), server.URL); class != retry.ClassTerminal || !strings.Contains(text, "is not trusted") {
		t.Errorf("got class %v, %q", class, text)
	}
}

func TestStatusesAreClassed(t *testing.T) {
	header := http.Header{"Retry-After": {"7"}}
	for status, want := range map[int]retry.Class{
		400: retry.ClassTerminal, 403: retry.ClassTerminal, 501: retry.ClassTerminal, 412: retry.ClassConflict,
		408: retry.ClassTransient, 429: retry.ClassTransient, 500: retry.ClassTransient, 503: retry.ClassTransient,
	} {
		class, after := retry.Classify(ByStatus(errors.New("failed"), status, header))
		if class != want || (class == retry.ClassTransient) != (after == 7*time.Second) {
			t.Errorf("%d: got class %v after %v", status, class, after)
		}
	}
}
