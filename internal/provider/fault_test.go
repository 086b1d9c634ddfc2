package provider_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/soak"
)

func TestFaults(t *testing.T) {
	sandboxtest.Heavy(t)
	t.Parallel()
	sweepSubjects(t, amongBystanders(stageTests{
		"one request in five fails":  oneInFiveFails,
		"no failure reads as absent": noFailureReadsAsAbsent,
	}), amongBystanders(stageTests{
		"a hang ends at the timeout":                                  hangEndsAtTimeout,
		"only one layer retries":                                      onlyOneLayerRetries,
		"a create that timed out is corrected":                        timedOutCreateIsCorrected,
		"a create that timed out is destroyed":                        timedOutCreateIsDestroyed,
		"a create that timed out deletes nothing that it was to keep": timedOutCreateIsNeverDeletedUnasked,
		"an interrupted create is in state":                           interruptedCreateIsInState,
	}))
	withDrill(t, drillFaults)
}

func oneInFiveFails(t *testing.T, s *stage) {
	var injected atomic.Int64
	var faults []proxy.Hook
	for _, fault := range proxy.TransientFaults() {
		faults = append(faults, func(req *proxy.Request, next proxy.Next) *proxy.Response {
			response := fault(req, next)
			if !req.API && response != nil && response.Status == http.StatusUnauthorized {
				// Signing in takes no token, so none can have expired.
				return next()
			}
			injected.Add(1)
			return response
		})
	}
	for seed := range uint64(soak.Rounds(2)) {
		remove := s.env.InterceptAll(proxy.Randomly(seed+uint64(len(s.typeName))<<32, 0.2, faults...))
		resource := s.applied()
		s.check(s.holds(first, resource.Attribute("claim")))
		resource.Apply(s.Arguments(second)).Did(t, acctest.Update)
		s.wantHeld(resource, second)
		resource.Destroy().Did(t, acctest.Delete)
		s.check(s.gone())
		remove()
	}
	if injected.Load() == 0 {
		t.Error("no fault was injected")
	}
	t.Logf("faults: %d", injected.Load())
}

func noFailureReadsAsAbsent(t *testing.T, s *stage) {
	const brief = "timeouts {\n  read = \"400ms\"\n}"
	resource := s.applied(brief)
	page := func(status int) proxy.Hook {
		return func(*proxy.Request, proxy.Next) *proxy.Response {
			return &proxy.Response{Status: status, Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte("<html>Not Found</html>")}
		}
	}
	for name, fault := range map[string]proxy.Hook{
		"403": proxy.Status(http.StatusForbidden), "500": proxy.Status(http.StatusInternalServerError), "401": proxy.ExpiredToken,
		"a 404 page": page(http.StatusNotFound), "a 200 page": page(http.StatusOK), "a cut-off body": proxy.CutBody, "no answer": proxy.Drop,
		"an empty object": func(*proxy.Request, proxy.Next) *proxy.Response { return proxy.JSON(http.StatusOK, "{}") },
	} {
		remove := s.env.Intercept(fault)
		if plan := resource.Plan(s.Arguments(first), brief); plan.Errors == "" {
			t.Errorf("under %s the refresh succeeded, and the plan is %s", name, plan.Action)
		}
		remove()
	}
	s.check(s.holds(first, resource.Attribute("claim")))
}

func hangEndsAtTimeout(t *testing.T, s *stage) {
	resource := s.applied()
	plan := resource.Plan(s.Arguments(second), "timeouts {\n  update = \"4s\"\n}")
	writes := func(hook proxy.Hook) proxy.Hook { return proxy.When((*proxy.Request).IsWrite, hook) }
	defer s.env.Intercept(writes(proxy.First(1, proxy.Status(http.StatusServiceUnavailable))))()
	defer s.env.Intercept(writes(proxy.Hang))()
	acctest.WantText(t, resource.ApplyPlan(t.Context(), plan).Errors, "Timed out trying to update", "Last cause", "injected fault", "timeouts block")
}

// The engine observes between two writes, so a write that directly follows its own failure is an SDK's retry.
func onlyOneLayerRetries(t *testing.T, s *stage) {
	resource := s.applied()
	plan := resource.Plan(s.Arguments(second))
	for _, status := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		defer s.env.Intercept(proxy.When((*proxy.Request).IsWrite, proxy.First(1, proxy.Status(status))))()
	}
	s.env.ResetRequests()
	resource.ApplyPlan(t.Context(), plan).OK(t)
	requests, failures := s.env.Requests(), 0
	for i, request := range requests {
		if request.Status != http.StatusTooManyRequests && request.Status != http.StatusServiceUnavailable {
			continue
		}
		if failures++; requests[i+1].IsWrite() {
			t.Errorf("%v was followed at once by %v", request, requests[i+1])
		}
	}
	if failures != 2 {
		t.Errorf("%d writes failed, want 2: %v", failures, requests)
	}
}

// silenceAfterFirstWrite lets the backend act on the first write, and then answers nothing. It calls wrote at that point.
func (s *stage) silenceAfterFirstWrite(wrote func()) (remove func()) {
	var silent atomic.Bool
	return s.env.Intercept(func(req *proxy.Request, next proxy.Next) *proxy.Response {
		if changesBackend(req) && !silent.Swap(true) {
			next()
			wrote()
		}
		if silent.Load() {
			return proxy.Hang(req, next)
		}
		return next()
	})
}

// timedOut returns a resource whose create has made its first write and then run out of time.
func (s *stage) timedOut(content acctest.Content, extra ...string) *acctest.Direct {
	resource := s.direct()
	plan := resource.Plan(append(extra, s.Arguments(content), "timeouts {\n  create = \"4s\"\n}")...)
	defer s.silenceAfterFirstWrite(func() {})()
	acctest.WantText(s.t, resource.ApplyPlan(s.t.Context(), plan).Errors, "Timed out trying to create", "in state as tainted")
	if !resource.Tainted() {
		s.t.Fatal("the resource is not in state")
	}
	return resource
}

func timedOutCreateIsCorrected(t *testing.T, s *stage) {
	resource := s.timedOut(first)
	resource.Apply(s.Arguments(second)).OK(t)
	s.wantHeld(resource, second)
}

func timedOutCreateIsDestroyed(t *testing.T, s *stage) {
	s.timedOut(first).Destroy().OK(t)
	s.check(s.gone())
}

func timedOutCreateIsNeverDeletedUnasked(t *testing.T, s *stage) {
	for _, extra := range []string{adopt, `on_destroy = "keep"`} {
		if extra == adopt {
			s.Plant(first, "")
		}
		resource := s.timedOut(first, extra)
		left := s.Inspect()
		resource.Apply(s.Arguments(second), extra).OK(t)
		s.wantHeld(resource, second, extra)
		// An ASO object that has never managed anything is made again.
		if left.Copies == 1 && s.Inspect().Birth != left.Birth && (extra == adopt || s.pauseWrites == 0) {
			t.Errorf("with %s, the object was deleted and made again", extra)
		}
		s.Remove()
	}
}

func interruptedCreateIsInState(t *testing.T, s *stage) {
	for _, destroy := range []bool{true, false} {
		resource := s.direct()
		plan := resource.Plan(s.Arguments(first))
		ctx, interrupt := context.WithCancel(t.Context())
		remove := s.silenceAfterFirstWrite(interrupt)
		acctest.WantText(t, resource.ApplyPlan(ctx, plan).OK(t).Warnings, "Interrupted trying to create", "The next apply resumes")
		remove()
		interrupt()
		if !destroy {
			resource.Apply(s.Arguments(second)).OK(t)
			s.wantHeld(resource, second)
		}
		resource.Destroy().OK(t)
		s.check(s.gone())
	}
}
