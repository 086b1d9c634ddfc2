package azuresim_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

const (
	recordingsVariable = "AZURE_RECORDINGS"
	recordingsPath     = "../../../../../shared/data/azure/arm-exchanges.jsonl"
	operationTime      = 30 * time.Second
)

// An exception excuses one field of one exchange. The rest must match, and the field must still differ.
type exception struct{ field, reason string }

var (
	oldMessage = exception{"error.message", "in 2020 the message had no link to help; the simulator gives that of 2025"}
	oldSOA     = exception{"properties.soaRecord", "in 2020 the SOA had another host and minimum TTL; the simulator gives those of 2025"}

	exceptions = map[string]exception{
		"cli2020/PatchLink_LinkNotExists_ExpectError#4":             oldMessage,
		"cli2020/PatchLink_ZoneNotExists_ExpectError#0":             oldMessage,
		"cli2020/PatchZone_ZoneNotExists_ExpectError#0":             oldMessage,
		"cli2020/PatchRecordSet_SoaRecord_ExpectRecordSetUpdated#4": oldSOA,
		"cli2020/PatchRecordSet_SoaRecord_ExpectRecordSetUpdated#5": oldSOA,
		"cli2020/PatchRecordSet_SoaRecord_ExpectRecordSetUpdated#6": oldSOA,
	}

	// The recorder replaced random names, but missed this one where Azure had put it in lower case.
	missedRename = strings.NewReplacer("vnetf7tksqv2dufi3e4m-link", "vnet000004-link")

	renamed       = regexp.MustCompile(`0000\d\d$`)
	recordedGroup = regexp.MustCompile(`(?i)^/subscriptions/([^/]+)/resourceGroups/([^/]+)`)
)

type exchange struct {
	Scenario        string            `json:"scenario"`
	Seq             int               `json:"seq"`
	Method          string            `json:"method"`
	Path            string            `json:"path"`
	RequestHeaders  map[string]string `json:"req_headers"`
	RequestBody     json.RawMessage   `json:"req_body"`
	Status          int               `json:"status"`
	ResponseHeaders map[string]string `json:"resp_headers"`
	ResponseBody    any               `json:"resp_body"`
}

func TestReplayMatchesRecordingsOfAzure(t *testing.T) {
	t.Parallel()
	var r *replay
	exchanges, matched, excused := readRecordings(t), 0, 0
	for i, x := range exchanges {
		if i == 0 || x.Scenario != exchanges[i-1].Scenario {
			r = newReplay(t, x.Scenario)
		}
		name := fmt.Sprintf("%s#%d", x.Scenario, x.Seq)
		want, got := r.play(x)
		diff := gocmp.Diff(want, got)
		e, listed := exceptions[name]
		switch {
		case diff == "" && listed:
			t.Errorf("%s matches, so its exception can go", name)
		case diff == "":
			matched++
		case listed && gocmp.Equal(want.without(e.field), got.without(e.field)):
			excused++
			t.Logf("%s differs in %s: %s", name, e.field, e.reason)
		default:
			t.Errorf("%s: %s %s (-Azure +simulator):\n%s", name, x.Method, x.Path, diff)
		}
	}
	if matched == 0 {
		t.Error("no exchange matched")
	}
	t.Logf("%d of %d exchanges match, and %d differ in one field for a listed reason", matched, len(exchanges), excused)
}

func readRecordings(t *testing.T) []exchange {
	named := os.Getenv(recordingsVariable)
	data, err := os.ReadFile(cmp.Or(named, recordingsPath))
	if errors.Is(err, fs.ErrNotExist) && named == "" {
		t.Skipf("no recordings: set %s to the path of arm-exchanges.jsonl", recordingsVariable)
	}
	if err != nil {
		t.Fatal(err)
	}
	var exchanges []exchange
	for line := range bytes.Lines([]byte(missedRename.Replace(string(data)))) {
		var x exchange
		if err := json.Unmarshal(line, &x); err != nil {
			t.Fatal(err)
		}
		exchanges = append(exchanges, x)
	}
	return exchanges
}

// outcome is what is compared.
type outcome struct {
	Status  int
	Headers map[string]string
	Body    any
}

func (o outcome) without(field string) outcome {
	parent, key, _ := strings.Cut(field, ".")
	if object, ok := (answer{body: o.Body}).at(parent).(map[string]any); ok {
		delete(object, key)
	}
	return o
}

// replay is one scenario on a simulator of its own.
type replay struct {
	*client
	// Generated values are paired one to one when first seen, so an etag must change when Azure's did, and only then.
	ours, theirs map[string]string
}

func newReplay(t *testing.T, scenario string) *replay {
	// How long things take is a switch, so it is set as it was recorded: in 2020 registration was done at once.
	switches := azuresim.Switches{OperationTime: operationTime}
	if !strings.HasPrefix(scenario, "cli2020/") {
		switches.RegistrationTime = operationTime
	}
	return &replay{client: newClient(t, switches), ours: map[string]string{}, theirs: map[string]string{}}
}

var generated = regexp.MustCompile(`\b([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|op[0-9a-f]{8})\b`)

func (r *replay) translate(text string) string {
	return generated.ReplaceAllStringFunc(text, func(value string) string { return cmp.Or(r.ours[value], value) })
}

// pair returns Azure's text with our generated value in place of its own.
func (r *replay) pair(recorded, simulated string) string {
	last := func(text string) string {
		all := append([]string{""}, generated.FindAllString(text, -1)...)
		return all[len(all)-1]
	}
	if theirs, ours := last(recorded), last(simulated); theirs != "" && ours != "" && r.ours[theirs] == "" && r.theirs[ours] == "" {
		r.ours[theirs], r.theirs[ours] = ours, theirs
	}
	return r.translate(recorded)
}

func (r *replay) play(x exchange) (want, got outcome) {
	group := recordedGroup.FindStringSubmatch(x.Path)
	r.AddResourceGroup(group[1], group[2])
	if strings.Contains(x.Path, "/privateDnsOperationStatuses/") && x.Status == http.StatusOK {
		r.wait(operationTime)
	}
	var headers []string
	for name, value := range x.RequestHeaders {
		headers = append(headers, name, r.translate(value))
	}
	a := r.do(x.Method, r.translate(x.Path), r.translate(string(x.RequestBody)), headers...)

	want = outcome{x.Status, map[string]string{}, x.ResponseBody}
	got = outcome{a.status, map[string]string{}, a.body}
	for _, name := range []string{"azure-asyncoperation", "location", "etag", "x-ms-failure-cause"} {
		got.Headers[name] = a.header.Get(name)
		want.Headers[name] = r.pair(unsigned(x.ResponseHeaders[name]), got.Headers[name])
	}
	wantItems, gotItems := answer{body: want.Body}.items(), a.items()
	// Azure sorted by the real names, so order cannot be compared where the recorder replaced them.
	if slices.ContainsFunc(wantItems, func(item any) bool { return renamed.MatchString(answer{body: item}.text("name")) }) {
		byID := func(a, b any) int { return strings.Compare(answer{body: a}.text("id"), answer{body: b}.text("id")) }
		slices.SortFunc(wantItems, byID)
		slices.SortFunc(gotItems, byID)
	}
	r.pairEtag(want.Body, got.Body)
	for i := range min(len(wantItems), len(gotItems)) {
		r.pairEtag(wantItems[i], gotItems[i])
	}
	return want, got
}

func (r *replay) pairEtag(recorded, simulated any) {
	object, _ := recorded.(map[string]any)
	if etag, ok := object["etag"].(string); ok {
		object["etag"] = r.pair(etag, answer{body: simulated}.text("etag"))
	}
}

// unsigned moves an operation's URL to the simulator's host and drops its signature.
func unsigned(header string) string {
	u, err := url.Parse(header)
	if err != nil || u.Host == "" {
		return header
	}
	return host + u.Path + "?api-version=" + u.Query().Get("api-version")
}
