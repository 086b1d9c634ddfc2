package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"
)

func TestExactlyOneOwnerWinsARace(t *testing.T) {
	for _, loose := range []bool{false, true} {
		for _, adopt := range []bool{false, true} {
			t.Run(fmt.Sprintf("unconditional=%t/adopt=%t", loose, adopt), func(t *testing.T) {
				for seed := range uint64(400) {
					owners := []string{"a", "b", "c"}[:2+seed%2]
					timed(t, func(t *testing.T, ctx context.Context) { race(ctx, t, seed, &backend{loose: loose}, owners, adopt) })
				}
			})
		}
	}
}

func race(ctx context.Context, t *testing.T, seed uint64, b *backend, owners []string, adopt bool) {
	t.Helper()
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	b.before = func(string) error {
		mu.Lock()
		delay := time.Duration(random.IntN(50_000)) * time.Microsecond
		mu.Unlock()
		time.Sleep(delay)
		return nil
	}
	if adopt {
		b.plant("a", []string{"theirs"})
	}

	errs := make([]error, len(owners))
	var all sync.WaitGroup
	for i, owner := range owners {
		request := wanting(owner)
		if adopt {
			request.Policy.IfExists = IfExistsAdopt
		}
		all.Go(func() { _, errs[i] = b.reconciler(owner).Create(ctx, request) })
	}
	all.Wait()

	if len(b.objects) != 1 || len(b.objects[0].Markers) != 1 {
		t.Fatalf("seed %d: %d objects, errors %v", seed, len(b.objects), errs)
	}
	winner, _ := ParseMarker(b.objects[0].Markers[0])
	if parts := b.objects[0].parts; len(parts) != 1 || parts[0] != winner.Owner {
		t.Errorf("seed %d: %s won, and the object holds %v", seed, winner.Owner, parts)
	}
	for i, owner := range owners {
		refusal, lost := IsRefusal(errs[i])
		// A third run may look while one of two rivals is about to withdraw, and name that one.
		named := lost && (refusal.Decision.Owner == winner.Owner || len(owners) > 2)
		if owner == winner.Owner && errs[i] != nil || owner != winner.Owner && !named {
			t.Errorf("seed %d: %s won, and %s got %v (%+v)", seed, winner.Owner, owner, errs[i], refusal)
		}
	}
}

func TestARaceInWhichBothRunsDiedIsSettledByTheNext(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{loose: true}
		object := b.plant("a", nil, "a.dead", "b.dead")
		_, err := b.reconciler("a").Create(ctx, wanting())
		wantRefusal(t, err, ReasonForeign)
		result, err := b.reconciler("b").Create(ctx, wanting())
		if err != nil || len(object.Markers) != 1 || object.Markers[0] != "b."+result.Record.Claim {
			t.Errorf("got %v and markers %v", err, object.Markers)
		}
	})
}

func TestAnAmbiguousNameListsTheCandidates(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{loose: true}
		first, second := b.plant("a", nil), b.plant("a", nil)
		request := wanting()
		request.Policy.IfExists = IfExistsAdopt
		_, err := b.reconciler("us").Create(ctx, request)
		wantRefusal(t, err, ReasonAmbiguous)
		if refusal, _ := IsRefusal(err); fmt.Sprint(refusal.IDs) != fmt.Sprint([]string{first.ID, second.ID}) {
			t.Errorf("IDs: %v", refusal.IDs)
		}
	})
}
