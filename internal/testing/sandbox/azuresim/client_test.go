package azuresim_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

const host = "https://arm.test"

// client calls a simulator in process, on a clock that the test moves.
type client struct {
	*azuresim.Server
	t     testing.TB
	token string
	now   time.Time
}

func newClient(t testing.TB, switches azuresim.Switches) *client {
	c := &client{t: t, now: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)}
	c.Server = azuresim.New(azuresim.Options{Switches: switches, Now: func() time.Time { return c.now }})
	c.token = c.Token()
	return c
}

func (c *client) wait(d time.Duration) { c.now = c.now.Add(d) }

type answer struct {
	t      testing.TB
	call   string
	status int
	header http.Header
	body   any
}

// do sends a request. Headers come as names and values in turn.
func (c *client) do(method, url, body string, headers ...string) answer {
	c.t.Helper()
	if !strings.Contains(url, "?") {
		url += "?api-version=2024-06-01"
	}
	req := httptest.NewRequestWithContext(c.t.Context(), method, host+strings.TrimPrefix(url, host), strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+c.token)
	for header := range slices.Chunk(headers, 2) {
		req.Header.Set(header[0], header[1])
	}
	w := httptest.NewRecorder()
	c.ServeHTTP(w, req)
	a := answer{t: c.t, call: method + " " + url, status: w.Code, header: w.Header()}
	if w.Body.Len() > 0 {
		if err := json.Unmarshal(w.Body.Bytes(), &a.body); err != nil {
			c.t.Fatalf("%s: %v in %s", a.call, err, w.Body)
		}
	}
	return a
}

func (c *client) get(url string) answer {
	c.t.Helper()
	return c.do(http.MethodGet, url, "")
}

func (c *client) put(url, body string, headers ...string) answer {
	c.t.Helper()
	return c.do(http.MethodPut, url, body, headers...)
}

func (c *client) delete(url string, headers ...string) answer {
	c.t.Helper()
	return c.do(http.MethodDelete, url, "", headers...)
}

// poll asks once after the operation that a write started.
func (c *client) poll(accepted answer) answer {
	c.t.Helper()
	return c.get(accepted.is(http.StatusAccepted, "").header.Get("Azure-AsyncOperation"))
}

func (c *client) succeeds(accepted answer) {
	c.t.Helper()
	c.poll(accepted).has("status", "Succeeded")
}

func (c *client) zone(name string) string {
	return c.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, name, nil)
}

// at returns the value at a dotted path of the body, or nil.
func (a answer) at(path string) any {
	value := a.body
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func (a answer) text(path string) string {
	s, _ := a.at(path).(string)
	return s
}

func (a answer) items() []any {
	items, _ := a.at("value").([]any)
	return items
}

func (a answer) is(status int, code string) answer {
	a.t.Helper()
	if a.status != status || cmp.Or(a.text("error.code"), a.text("code")) != code {
		a.t.Fatalf("%s: got %d %v, want %d %s", a.call, a.status, a.body, status, code)
	}
	return a
}

func (a answer) has(path, want string) answer {
	a.t.Helper()
	if got := fmt.Sprint(a.at(path)); got != want {
		a.t.Fatalf("%s: %s is %s, want %s, in %v", a.call, path, got, want, a.body)
	}
	return a
}

func (a answer) sends(header, want string) answer {
	a.t.Helper()
	if got := a.header.Get(header); got != want {
		a.t.Fatalf("%s: %s is %q, want %q", a.call, header, got, want)
	}
	return a
}

const (
	global  = `{"location":"global"}`
	address = `{"properties":{"ttl":60,"aRecords":[{"ipv4Address":"10.0.0.1"}]}}`
	alias   = `{"properties":{"ttl":60,"cnameRecord":{"cname":"other.example"}}}`
	state   = "properties.provisioningState"
)

func zoneID(name string) string {
	return azuresim.ZoneID(azuresim.SubscriptionID, azuresim.ResourceGroup, name)
}

func linkTo(network string, registration bool) string {
	return fmt.Sprintf(`{"location":"global","properties":{"registrationEnabled":%t,"virtualNetwork":{"id":%q}}}`,
		registration, azuresim.VirtualNetworkID(azuresim.SubscriptionID, azuresim.ResourceGroup, network))
}
