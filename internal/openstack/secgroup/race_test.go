package secgroup

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
)

// onFakeClock gives a test a minute for its operations.
func onFakeClock(t *testing.T, test func(t *testing.T, ctx context.Context)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		test(t, ctx)
	})
}

func withSeededDelays(seed uint64) *looseAPI {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	return &looseAPI{before: func() {
		mu.Lock()
		delay := time.Duration(random.IntN(50_000)) * time.Microsecond
		mu.Unlock()
		time.Sleep(delay)
	}}
}

func TestExactlyOneOwnerWinsARaceInAnyOrder(t *testing.T) {
	for _, ifExists := range []engine.IfExists{engine.IfExistsFail, engine.IfExistsAdopt} {
		t.Run(string(ifExists), func(t *testing.T) {
			for seed := range uint64(400) {
				onFakeClock(t, func(t *testing.T, ctx context.Context) {
					raceOwners(ctx, t, seed, []string{"a", "b", "c"}[:2+seed%2], ifExists)
				})
			}
		})
	}
}

func raceOwners(ctx context.Context, t *testing.T, seed uint64, owners []string, ifExists engine.IfExists) {
	t.Helper()
	api := withSeededDelays(seed)
	if ifExists == engine.IfExistsAdopt {
		api.plant("theirs")
	}
	errs := make([]error, len(owners))
	var all sync.WaitGroup
	for i, owner := range owners {
		all.Go(func() { _, errs[i] = api.create(ctx, owner, owner, ifExists) })
	}
	all.Wait()

	if len(api.objects) != 1 || len(api.objects[0].Markers) != 1 {
		t.Fatalf("seed %d: %d objects, errors %v", seed, len(api.objects), errs)
	}
	winner := ownerOf(api.objects[0].Markers[0])
	if content := api.objects[0].Live.Description; content != winner {
		t.Errorf("seed %d: %s won, and the object holds %v", seed, winner, content)
	}
	for i, owner := range owners {
		refusal, lost := engine.IsRefusal(errs[i])
		// A third run may look while one of two rivals is about to withdraw, and name that one.
		named := lost && (refusal.Decision.Owner == winner || len(owners) > 2)
		if owner == winner && errs[i] != nil || owner != winner && !named {
			t.Errorf("seed %d: %s won, and %s got %v (%+v)", seed, winner, owner, errs[i], refusal)
		}
	}
}

func TestTwoStatesOfOneOwnerLeaveOneMarkerAndNothingAfterDestroy(t *testing.T) {
	for seed := range uint64(1000) {
		onFakeClock(t, func(t *testing.T, ctx context.Context) {
			api := withSeededDelays(seed)
			var results [2]engine.Result[Group]
			var errs [2]error
			var both sync.WaitGroup
			for i := range results {
				both.Go(func() { results[i], errs[i] = api.create(ctx, "us", "web", engine.IfExistsFail) })
			}
			both.Wait()
			if len(api.objects) != 1 || len(api.objects[0].Markers) != 1 {
				t.Fatalf("seed %d: %d objects, of which the first is %+v; errors %v", seed, len(api.objects), api.objects[0], errs)
			}
			for i, result := range results {
				if errs[i] == nil {
					_, errs[i] = api.reconciler("us").Destroy(ctx, engine.Request[GroupSpec]{Record: result.Record})
				}
			}
			if len(api.objects) > 0 {
				t.Fatalf("seed %d: both destroys left %+v; errors %v", seed, api.objects[0], errs)
			}
		})
	}
}

func TestAGroupWithTwoStatesMarkersGoesWithTheSecondDestroy(t *testing.T) {
	onFakeClock(t, func(t *testing.T, ctx context.Context) {
		api := &looseAPI{}
		id := api.plant("", "us.first", "us.second").ID
		for left, claim := range slices.Backward([]string{"first", "second"}) {
			_, err := api.reconciler("us").Destroy(ctx, engine.Request[GroupSpec]{Record: engine.Record{ID: id, Claim: claim}})
			if err != nil || len(api.objects) != left {
				t.Fatalf("destroying %s: got %v and %d groups, want %d", claim, err, len(api.objects), left)
			}
		}
	})
}

func TestARaceInWhichBothRunsDiedIsSettledByTheNext(t *testing.T) {
	onFakeClock(t, func(t *testing.T, ctx context.Context) {
		api := &looseAPI{}
		object := api.plant("", "a.dead", "b.dead")
		_, err := api.create(ctx, "a", "", engine.IfExistsFail)
		if refusal, ok := engine.IsRefusal(err); !ok || refusal.Decision.Reason != engine.ReasonForeign {
			t.Fatalf("got %v", err)
		}
		result, err := api.reconciler("b").Create(ctx, engine.Request[GroupSpec]{Spec: GroupSpec{Name: "a"}, Policy: engine.Policy{Resume: true}})
		if err != nil || !slices.Equal(object.Markers, []string{"b." + result.Record.Claim}) {
			t.Errorf("got %v and markers %v", err, object.Markers)
		}
	})
}

func TestAnAmbiguousNameListsTheCandidates(t *testing.T) {
	onFakeClock(t, func(t *testing.T, ctx context.Context) {
		api := &looseAPI{}
		ids := []string{api.plant("").ID, api.plant("").ID}
		_, err := api.create(ctx, "us", "", engine.IfExistsAdopt)
		if refusal, ok := engine.IsRefusal(err); !ok || refusal.Decision.Reason != engine.ReasonAmbiguous || !slices.Equal(refusal.IDs, ids) {
			t.Errorf("got %v (%+v)", err, refusal)
		}
	})
}

func TestAnEmptyRuleSetCountsAsAbsent(t *testing.T) {
	for _, ifExists := range []engine.IfExists{engine.IfExistsFail, engine.IfExistsUse, engine.IfExistsAdopt} {
		object := observeRuleSet(wireGroup{}, RuleSetSpec{})
		object.Live.empty = true
		s := engine.Situation{
			Intent: engine.IntentCreate, Policy: engine.Policy{IfExists: ifExists},
			Object: &object.Observation, Changes: []diff.Change{diff.Removed("rule", "egress")},
		}
		if got := (RuleSets{}).Amend(s, engine.Decide(s), object); got.Action != engine.ActionCreate {
			t.Errorf("%s: decided %v", ifExists, got)
		}
	}
}
