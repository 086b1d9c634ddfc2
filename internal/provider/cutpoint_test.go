package provider_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/soak"
)

// journey is one change that a run makes. It must reach its end however often it is cut short.
type journey struct {
	name string
	// start sets the scene and returns the resource, as it is in state before the run.
	start func(*stage) *acctest.Direct
	// content and extra are the configuration. Without content, the run destroys.
	content acctest.Content
	extra   []string
}

var journeys = []journey{
	{name: "create", content: first, start: (*stage).direct},
	{name: "update", content: second, start: func(s *stage) *acctest.Direct { return s.applied() }},
	{name: "destroy", start: func(s *stage) *acctest.Direct { return s.applied() }},
}

var adoptions = []journey{
	{name: "create under adopt", content: first, extra: []string{adopt}, start: (*stage).direct},
	{name: "adopt", content: second, extra: []string{adopt}, start: func(s *stage) *acctest.Direct {
		s.Plant(first, "")
		return s.direct()
	}},
	{name: "take over", content: second, start: func(s *stage) *acctest.Direct {
		s.Plant(first, "team-b.k3v7q2m4xa")
		resource := s.applied(use)
		s.takingOverFrom("team-b")
		resource.Settings = s.settings
		return resource
	}},
}

func sweepsOf(journeys []journey) stageTests {
	sweeps := stageTests{}
	for _, j := range journeys {
		sweeps[j.name] = j.sweep
	}
	return sweeps
}

func (j journey) plan(s *stage, resource *acctest.Direct) acctest.Plan {
	if j.content == "" {
		return resource.PlanDestroy()
	}
	return resource.Plan(append([]string{s.Arguments(j.content)}, j.extra...)...)
}

// finish runs the journey to its end, checks the backend, and clears the stage.
func (j journey) finish(s *stage, resource *acctest.Direct) {
	s.t.Helper()
	outcome := resource.ApplyPlan(s.t.Context(), j.plan(s, resource))
	if s.unproven != "" && strings.Contains(outcome.Errors, s.unproven) {
		resource.Apply(s.Arguments(j.content), adopt).OK(s.t)
		outcome = resource.ApplyPlan(s.t.Context(), j.plan(s, resource))
	}
	outcome.OK(s.t)
	if j.content == "" {
		s.check(s.gone())
		return
	}
	s.wantHeld(resource, j.content, j.extra...)
	s.Remove()
}

// cut is a way for a run to end at a request.
type cut struct {
	// acted says that the server acts and the reply is lost. Otherwise it never sees the request.
	acted bool
	// killed says that state learns nothing of the run. Otherwise it is interrupted, and saves what it can.
	killed bool
}

func (c cut) String() string {
	return fmt.Sprintf("acted=%t killed=%t", c.acted, c.killed)
}

// TestEveryCutPointIsRecovered kills a run at each of its writes in turn, and in a soak ends it at each request in every way. The next run, with the same
// configuration, must finish the job. After a create that was killed, it has RECONCILE_RESUME.
func TestEveryCutPointIsRecovered(t *testing.T) {
	sandboxtest.Heavy(t)
	t.Parallel()
	sweepSubjects(t, amongBystanders(sweepsOf(journeys)), amongBystanders(sweepsOf(adoptions)))
	withDrill(t, drillSweeps())
}

// State has only an import's defaults until the adoption ends, whatever the configuration asks of a destroy.
func TestAnAdoptionThatWasKilledNeverLeadsToADelete(t *testing.T) {
	t.Parallel()
	killedAdoption := func(t *testing.T, s *stage) *acctest.Direct {
		s.Plant(first, "")
		resource := s.direct()
		resource.Import(s.ImportID()).OK(t)
		imported := *resource
		resource.Apply(s.Arguments(first)).Did(t, acctest.Update)
		return &imported
	}
	forEachSubject(t, stageTests{
		"a destroy detaches": func(t *testing.T, s *stage) {
			acctest.WantText(t, killedAdoption(t, s).Destroy().OK(t).Warnings, "did not finish", "only removes its marker")
			if got := s.Inspect(); got.Copies != 1 || got.Marker != "" || got.Residue != "" {
				t.Errorf("the backend has %+v, want the object with nothing of ours on it", got)
			}
		},
		"an apply finishes it": func(t *testing.T, s *stage) {
			resource := killedAdoption(t, s)
			resource.Apply(s.Arguments(first)).Did(t, acctest.Update)
			s.wantHeld(resource, first)
			resource.Destroy().Did(t, acctest.Delete)
			s.check(s.gone())
		},
	})
}

func (j journey) sweep(t *testing.T, s *stage) {
	tried := 0
	step := s.stride()
	for n := 1; ; n += step {
		// State and backend are furthest apart when the server has acted and the run is killed.
		if !j.cutAt(s, n, cut{acted: true, killed: true}) {
			break
		}
		var cuts []cut
		if soak.On() {
			cuts = []cut{{}, {acted: true}, {killed: true}}
		} else if n == 1 {
			// The first write decides whether an interrupted run has anything to put in state.
			cuts = []cut{{}, {acted: true}}
		}
		for _, c := range cuts {
			j.cutAt(s, n, c)
		}
		tried += 1 + len(cuts)
	}
	if tried == 0 {
		t.Error("the run made no request")
	}
	t.Logf("cut points: %d", tried)
}

// isCutPoint leaves reads to the soak. A run that ends at one leaves the backend as it was after the write before.
func isCutPoint(req *proxy.Request) bool { return soak.On() || changesBackend(req) }

// cutAt cuts the journey at its nth cut point and then finishes it. It reports whether there was such a point.
func (j journey) cutAt(s *stage, n int, c cut) bool {
	resource := j.start(s)
	plan, before := j.plan(s, resource), *resource
	plan.OK(s.t)

	ctx, end := context.WithCancel(s.t.Context())
	defer end()
	var request atomic.Pointer[proxy.Request]
	remove := s.env.Intercept(proxy.When(isCutPoint, proxy.At(n, func(req *proxy.Request, next proxy.Next) *proxy.Response {
		if c.acted {
			next()
		}
		request.Store(req)
		end()
		return nil
	})))
	outcome := resource.ApplyPlan(ctx, plan)
	remove()

	at := request.Load()
	if at == nil {
		outcome.OK(s.t)
	} else if c.killed {
		*resource = before
		// Only a create that was killed leaves a marker which no state knows.
		resource.Resume = !resource.InState()
	}
	defer func() {
		if s.t.Failed() && at != nil {
			s.t.Logf("the run was cut at request %d, %s %s (%v), and said:\n%s", n, at.Method, at.Path, c, outcome.Errors)
		}
	}()
	j.finish(s, resource)
	return at != nil
}
