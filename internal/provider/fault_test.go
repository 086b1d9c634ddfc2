package provider_test

import (
	"context"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

// rounds is how often a seeded test repeats. `make soak` raises it.
func rounds(usual int) int {
	if factor, err := strconv.Atoi(os.Getenv("SOAK_FACTOR")); err == nil {
		return usual * factor
	}
	return usual
}

func TestFaults(t *testing.T) {
	t.Parallel()
	amongBystanders(t, map[string]func(*testing.T, *stage){
		"one request in five fails":          oneInFiveFails,
		"no failure reads as absent":         noFailureReadsAsAbsent,
		"a hang ends at the timeout":         hangEndsAtTimeout,
		"only one layer retries":             onlyOneLayerRetries,
		"a create that timed out can resume": timedOutCreateResumes,
	})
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
	for seed := range uint64(rounds(2)) {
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

func timedOutCreateResumes(t *testing.T, s *stage) {
	resource := s.direct()
	plan := resource.Plan(s.Arguments(first), "timeouts {\n  create = \"4s\"\n}")
	wrote, stop := context.WithCancel(t.Context())
	defer stop()
	remove := s.env.Intercept(func(req *proxy.Request, next proxy.Next) *proxy.Response {
		if wrote.Err() == nil && changesBackend(req) {
			next()
			stop()
		}
		if wrote.Err() != nil {
			return proxy.Hang(req, next)
		}
		return next()
	})
	acctest.WantText(t, resource.ApplyPlan(t.Context(), plan).Errors, "Timed out trying to create", "The next apply resumes")
	remove()
	if resource.InState() {
		t.Fatal("the resource is in state")
	}
	left := s.Inspect()
	outcome := resource.Apply(s.Arguments(first)).OK(t)
	// An ASO object that a dead run left as a probe is made again, and not taken over.
	if left.Copies != 1 || s.Inspect().Birth == left.Birth {
		acctest.WantText(t, outcome.Warnings, "was taken over from an earlier run")
	}
	s.wantHeld(resource, first)
}
