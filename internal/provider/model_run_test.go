package provider_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

type cutKind string

const (
	cutKill      cutKind = "kill"
	cutInterrupt cutKind = "interrupt"
	cutTimeout   cutKind = "timeout"
	// cutFailure refuses every write from some point on, as when a role is taken away.
	cutFailure cutKind = "failure"
)

// stuckAfter is far beyond any run's needs, and far below the provider's default timeouts.
const stuckAfter = 3 * time.Minute

// run is one apply.
type run struct {
	destroy, resume bool
	// replace is the label for -replace, if any.
	replace string
	cut     cutKind
	// refuses is the block for which the run must fail, if any.
	refuses block
	mayFail bool
}

// runResult is what a run printed, and how it ended.
type runResult struct {
	// planned holds the action for each label that has one.
	planned map[string]string
	errors  []string
	// blamed holds the labels that the errors are about.
	blamed     []string
	succeeded  bool
	wasCut     bool
	priorState map[string]stateEntry
}

type stateEntry struct {
	Claim     string `json:"claim"`
	OnDestroy string `json:"on_destroy"`
	tainted   bool
}

// run applies a team's configuration, checks the outcome, and reports whether the apply succeeded.
func (w *walk) run(m *team, r run) bool {
	w.t.Helper()
	m.Write("main.tf", w.hcl(m, r.cut == cutTimeout)...)
	stateBefore := m.Read("terraform.tfstate")
	result := w.execute(m, r)
	// A remote backend, or a runner that is thrown away, keeps nothing of a killed run. A kill can also tear the file.
	if result.wasCut && r.cut == cutKill && (w.chance(50) || !json.Valid([]byte(m.Read("terraform.tfstate")))) {
		m.Write("terraform.tfstate", stateBefore)
		w.note("    its state was not saved")
	}
	result.priorState, m.state = m.state, w.readState(m)
	w.note("    state %+v", m.state)
	w.check(m, r, result)

	switch m.unfinished = !result.succeeded || result.wasCut; {
	case m.unfinished:
		m.converged = nil
	case r.destroy:
		m.config, m.applied, m.converged = configuration{}, configuration{}, nil
	default:
		m.config.moves = nil
		m.applied, m.converged = m.config.clone(), map[string]block{}
		for _, b := range m.config.blocks {
			m.converged[b.label] = b
		}
	}
	// Taking the timeouts out again is an update.
	if r.cut == cutTimeout {
		m.converged, m.unfinished = nil, true
	}
	return result.succeeded
}

func (w *walk) execute(m *team, r run) runResult {
	w.t.Helper()
	var flags []string
	if r.destroy {
		flags = append(flags, "-destroy")
	}
	if r.replace != "" {
		flags = append(flags, "-replace="+w.labels[r.replace].typeName+"."+r.replace)
	}
	// One command both prints the plan and applies it.
	cmd := m.Command(append([]string{"apply", "-auto-approve", "-json", "-backup=-"}, flags...)...)
	if r.resume {
		cmd.Env, flags = append(cmd.Env, "RECONCILE_RESUME=true"), append(flags, "RECONCILE_RESUME=true")
	}
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
	w.note("%s: APPLY %s", m.name, strings.Join(flags, " "))
	if err := cmd.Start(); err != nil {
		w.t.Fatal(err)
	}
	// The group is signalled, as a terminal or a CI runner does.
	signal := func(s syscall.Signal) { _ = syscall.Kill(-cmd.Process.Pid, s) }
	w.gate.open(cutPoint{kind: r.cut, write: 1 + w.random.IntN(w.work(m, r)), acts: r.cut != cutFailure && w.chance(60), signal: signal})
	began := time.Now()
	watchdog := time.AfterFunc(stuckAfter, func() { signal(syscall.SIGKILL) })
	err := cmd.Wait()
	at := w.gate.close()

	result := readRun(output.Bytes())
	result.succeeded, result.wasCut = err == nil, at != ""
	w.figures.add("runs", 1)
	w.figures.add("runs: milliseconds of CPU time", int((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Milliseconds()))
	w.note("    planned %v, and ended after %.1f s", result.planned, time.Since(began).Seconds())
	if result.wasCut {
		w.cuts++
		w.figures.add("cuts", 1)
		w.figures.add("cuts: "+string(r.cut), 1)
		w.note("    CUT by %s %s", r.cut, at)
	}
	for _, text := range result.errors {
		w.note("    error: %s", text)
	}
	if !watchdog.Stop() {
		w.t.Fatalf("stuck: the run had not ended after %v", stuckAfter)
	}
	return result
}

// work guesses how many writes a run will make, so that most cut points are reached.
func (w *walk) work(m *team, r run) int {
	changes := 0
	for _, b := range m.config.blocks {
		if r.destroy || b.label == r.replace || !b.bystander && b.seen.Content != b.content {
			changes++
		}
	}
	for label := range m.state {
		if _, kept := m.config.find(func(b block) bool { return b.label == m.config.current(label) }); !kept {
			changes++
		}
	}
	return max(1, changes*3/2)
}

func readRun(output []byte) runResult {
	result := runResult{planned: map[string]string{}}
	for line := range bytes.Lines(output) {
		var message struct {
			Type   string
			Change struct {
				Action   string
				Resource struct {
					Name string `json:"resource_name"`
				}
			}
			Diagnostic struct{ Severity, Summary, Detail, Address string }
		}
		switch err := json.Unmarshal(line, &message); {
		case err != nil && len(bytes.TrimSpace(line)) > 0:
			result.errors = append(result.errors, string(bytes.TrimSpace(line)))
		case message.Type == "planned_change" && message.Change.Action != "move":
			result.planned[message.Change.Resource.Name] = message.Change.Action
		case message.Diagnostic.Severity == "error":
			d := message.Diagnostic
			_, label, _ := strings.Cut(d.Address, ".")
			result.blamed = append(result.blamed, label)
			result.errors = append(result.errors, strings.Join(strings.Fields(d.Address+" "+d.Summary+": "+d.Detail), " "))
		}
	}
	return result
}

func (w *walk) readState(m *team) map[string]stateEntry {
	w.t.Helper()
	var file struct {
		Resources []struct {
			Name      string
			Instances []struct {
				Status     string
				Attributes stateEntry
			}
		}
	}
	if text := m.Read("terraform.tfstate"); text != "" {
		if err := json.Unmarshal([]byte(text), &file); err != nil {
			w.t.Fatal(err)
		}
	}
	state := map[string]stateEntry{}
	for _, resource := range file.Resources {
		for _, instance := range resource.Instances {
			instance.Attributes.tainted = instance.Status == "tainted"
			state[resource.Name] = instance.Attributes
		}
	}
	return state
}

// inState reports whether an entry of a team's state names a thing.
func (w *walk) inState(m *team, x *thing) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(m.state)), func(label string) bool { return w.labels[label] == x })
}

// cutPoint says where and how a run is cut, if it has a kind.
type cutPoint struct {
	kind  cutKind
	write int
	// acts says that the backend carries that write out, although its answer never comes.
	acts   bool
	signal func(syscall.Signal)
}

// cutGate stands between one run at a time and the backends.
type cutGate struct {
	mu sync.Mutex
	// point is nil between runs, when a request can only be a dead run's.
	point    *cutPoint
	writes   int
	at       string
	underWay sync.WaitGroup
}

func (g *cutGate) open(point cutPoint) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.point, g.writes, g.at = &point, 0, ""
}

// close waits for the backends to finish what they were sent, and says where the run was cut, if it was.
func (g *cutGate) close() string {
	g.mu.Lock()
	g.point = nil
	at := g.at
	g.mu.Unlock()
	g.underWay.Wait()
	return at
}

// admit returns the run's cut point, and for a write how many writes past that point it is. Otherwise that is negative.
func (g *cutGate) admit(req *proxy.Request) (point *cutPoint, past int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.point == nil {
		return nil, 0
	}
	g.underWay.Add(1)
	if g.point.kind == "" || !changesBackend(req) {
		return g.point, -1
	}
	if g.writes++; g.writes == g.point.write {
		g.at = fmt.Sprintf("at write %d, %s %s, carried out: %t", g.writes, req.Method, req.Path, g.point.acts)
	}
	return g.point, g.writes - g.point.write
}

func (g *cutGate) pass(req *proxy.Request, next proxy.Next) *proxy.Response {
	point, past := g.admit(req)
	if point == nil {
		return nil
	}
	defer g.underWay.Done()
	switch {
	case past < 0, past > 0 && (point.kind == cutKill || point.kind == cutInterrupt):
		return next()
	case point.kind == cutFailure:
		return proxy.Status(http.StatusForbidden)(req, next)
	case past == 0 && point.acts:
		next()
	}
	if signal, sent := map[cutKind]syscall.Signal{cutKill: syscall.SIGKILL, cutInterrupt: syscall.SIGINT}[point.kind]; sent {
		point.signal(signal)
	}
	return proxy.Hang(req, next)
}
