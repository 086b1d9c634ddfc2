package provider_test

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/soak"
)

func TestRaces(t *testing.T) {
	sandboxtest.Heavy(t)
	t.Parallel()
	sweepSubjects(t, amongBystanders(stageTests{
		"two owners create": func(t *testing.T, s *stage) { twoOwnersRace(t, s, false) },
	}), amongBystanders(stageTests{
		"two owners adopt":                    func(t *testing.T, s *stage) { twoOwnersRace(t, s, true) },
		"the owner changes after the plan":    ownerChangesAfterThePlan,
		"the owner changes before the delete": ownerChangesBeforeTheDelete,
	}))
}

// meet holds each side's first write until the other's has arrived, so that both have decided on the
// same observation. Later requests are put out of step by a seed.
func meet(seed uint64) proxy.Hook {
	var mu sync.Mutex
	random, writes, both := rand.New(rand.NewPCG(seed, 0)), 0, make(chan struct{})
	return func(req *proxy.Request, next proxy.Next) *proxy.Response {
		mu.Lock()
		if req.IsWrite() {
			if writes++; writes == 2 {
				close(both)
			}
		}
		delay := time.Duration(random.IntN(20)) * time.Millisecond
		mu.Unlock()
		if req.IsWrite() {
			select {
			case <-both:
			case <-req.Context().Done():
				return nil
			}
		}
		time.Sleep(delay)
		return next()
	}
}

func twoOwnersRace(t *testing.T, s *stage, existing bool) {
	owners, contents := [2]string{"team-a", "team-c"}, [2]acctest.Content{first, second}
	for seed := 0; seed < soak.Rounds(2); seed += s.stride() {
		extra := ""
		if existing {
			s.Plant(first, "")
			extra = adopt
		}
		var resources [2]*acctest.Direct
		var plans [2]acctest.Plan
		for i, owner := range owners {
			resources[i] = acctest.NewDirect(t, acctest.SettingsFor(s.env, owner), s.typeName)
			plans[i] = resources[i].Plan(s.Arguments(contents[i]), extra)
			plans[i].OK(t)
		}

		remove := s.env.Intercept(meet(uint64(seed)))
		var outcomes [2]acctest.Outcome
		var both sync.WaitGroup
		for i := range owners {
			both.Go(func() { outcomes[i] = resources[i].ApplyPlan(t.Context(), plans[i]) })
		}
		both.Wait()
		remove()

		winner := 0
		if outcomes[0].Errors != "" {
			winner = 1
		}
		outcomes[winner].OK(t)
		acctest.WantText(t, outcomes[1-winner].Errors, "belongs to another owner", strconv.Quote(owners[winner]))
		marker := owners[winner] + "." + resources[winner].Attribute("claim")
		if got := s.Inspect(); got.Copies != 1 || got.Content != contents[winner] || got.Marker != marker {
			t.Fatalf("seed %d: %s won, and the backend has %+v", seed, marker, got)
		}
		s.Remove()
	}
}

func ownerChangesAfterThePlan(t *testing.T, s *stage) {
	resource := s.applied(adopt)
	plan := resource.Plan(s.Arguments(second), adopt)
	for marker, says := range map[string]string{
		"team-b.k3v7q2m4xa": "belongs to another owner", acctest.Owner + ".k3v7q2m4xa": "has changed owner",
	} {
		s.SetMarker(marker)
		taken := s.Inspect()
		acctest.WantText(t, resource.ApplyPlan(t.Context(), plan).Errors, says)
		s.check(s.is(taken))
	}
}

func ownerChangesBeforeTheDelete(t *testing.T, s *stage) {
	resource := s.applied()
	plan := resource.PlanDestroy()
	s.SetMarker("team-b.k3v7q2m4xa")
	taken := s.Inspect()
	acctest.WantText(t, resource.ApplyPlan(t.Context(), plan).OK(t).Warnings, "is left in place", `"team-b"`)
	s.check(s.is(taken))
}
