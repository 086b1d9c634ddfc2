package provider_test

import (
	"fmt"
	"net/http"
	"sync"
	"syscall"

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

// work guesses how many writes a run will make, so that most cut points are reached.
func (w *walk) work(m *team, r run) int {
	changes := 0
	for _, b := range m.config.blocks {
		differs := !b.bystander && b.seen.Content != b.content
		if r.destroy || b.label == r.replace || differs {
			changes++
		}
	}
	for label := range m.state {
		if _, kept := m.config.labelled(m.config.current(label)); !kept {
			changes++
		}
	}
	return max(1, changes*3/2)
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
	signal, signals := map[cutKind]syscall.Signal{cutKill: syscall.SIGKILL, cutInterrupt: syscall.SIGINT}[point.kind]
	switch {
	case past < 0, past > 0 && signals:
		return next()
	case point.kind == cutFailure:
		return proxy.Status(http.StatusForbidden)(req, next)
	case past == 0 && point.acts:
		next()
	}
	if signals {
		point.signal(signal)
	}
	return proxy.Hang(req, next)
}
