package engine

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/mark"
)

func TestExactlyOneOwnerWinsARace(t *testing.T) {
	for _, ifExists := range []IfExists{IfExistsFail, IfExistsAdopt} {
		t.Run(string(ifExists), func(t *testing.T) {
			for seed := range uint64(400) {
				timed(t, func(t *testing.T, ctx context.Context) {
					race(ctx, t, seed, []string{"a", "b", "c"}[:2+seed%2], ifExists)
				})
			}
		})
	}
}

func race(ctx context.Context, t *testing.T, seed uint64, owners []string, ifExists IfExists) {
	t.Helper()
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	b := &backend{before: func(string) error {
		mu.Lock()
		delay := time.Duration(random.IntN(50_000)) * time.Microsecond
		mu.Unlock()
		time.Sleep(delay)
		return nil
	}}
	if ifExists == IfExistsAdopt {
		b.plant("a", []string{"theirs"})
	}

	errs := make([]error, len(owners))
	var all sync.WaitGroup
	for i, owner := range owners {
		request := wanting(owner)
		request.Policy.IfExists = ifExists
		all.Go(func() { _, errs[i] = b.reconciler(owner).Create(ctx, request) })
	}
	all.Wait()

	if len(b.objects) != 1 || len(b.objects[0].Markers) != 1 {
		t.Fatalf("seed %d: %d objects, errors %v", seed, len(b.objects), errs)
	}
	winner, _ := mark.Parse(b.objects[0].Markers[0])
	if parts := b.objects[0].parts; !slices.Equal(parts, []string{winner.Owner}) {
		t.Errorf("seed %d: %s won, and the object holds %v", seed, winner.Owner, parts)
	}
	for i, owner := range owners {
		refusal, lost := IsRefusal(errs[i])
		if owner == winner.Owner && errs[i] != nil || owner != winner.Owner && (!lost || refusal.Decision.Owner != winner.Owner) {
			t.Errorf("seed %d: %s won, and %s got %v (%+v)", seed, winner.Owner, owner, errs[i], refusal)
		}
	}
}
