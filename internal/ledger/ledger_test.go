package ledger

import (
	"sync"
	"sync/atomic"
	"testing"
)

func conflictOf(first, second Action) Conflict {
	var l Ledger
	l.Declare("object", first)
	return l.Declare("object", second)
}

func TestTheSecondOfTwoLearnsOfTheirConflict(t *testing.T) {
	for name, c := range map[string]struct {
		one, other Action
		want       Conflict
	}{
		"a rename without moved":              {Create, Delete, Renamed},
		"a rename of what is kept":            {Create, Leave, Renamed},
		"a rename that looked like a taint":   {Recreate, Detach, Renamed},
		"a rename under adopt":                {Adopt, Delete, Readopted},
		"a hand-over under adopt":             {Adopt, Leave, None},
		"a second resource":                   {Create, Keep, Held},
		"a second resource under adopt":       {Adopt, Keep, Held},
		"two imports":                         {Keep, Keep, HeldTwice},
		"an import of what is destroyed":      {Keep, Delete, DeletedWhileHeld},
		"two new resources":                   {Create, Adopt, CreatedTwice},
		"a CNAME in place of an A":            {Displace, Delete, InTheWay},
		"a CNAME beside an A":                 {Displace, Create, InTheWay},
		"a zone under a record that stays":    {Need, Delete, Dependent},
		"a tainted zone under a paused one":   {NeedPaused, Recreate, PausedDependent},
		"a detached zone under a record":      {Need, Detach, None},
		"a reader of what is deleted":         {Use, Delete, DeletedWhileUsed},
		"a reader of what another holds":      {Use, Keep, None},
		"two records that need the same zone": {Need, Need, None},
	} {
		if got := conflictOf(c.one, c.other); got != c.want {
			t.Errorf("%s: got conflict %d, want %d", name, got, c.want)
		}
	}
}

func TestOrderNeverChangesTheVerdict(t *testing.T) {
	for one := range actions {
		for other := range actions {
			if a, b := conflictOf(one, other), conflictOf(other, one); a != b {
				t.Errorf("actions %d and %d give conflict %d in one order and %d in the other", one, other, a, b)
			}
		}
		if got := conflictOf(Refresh, one); got != None {
			t.Errorf("a refresh gives action %d conflict %d", one, got)
		}
	}
}

func TestAWithdrawnActionAndAnotherObjectConflictWithNothing(t *testing.T) {
	var l Ledger
	l.Declare("a", Keep)
	l.Declare("b", Keep)
	l.Withdraw("a", Keep)
	if got := l.Declare("a", Delete); got != None || l.Has("a", Keep) || !l.Has("b", Delete, Keep) {
		t.Errorf("got conflict %d and %v", got, l.objects)
	}
}

func TestOfTwoAtOnceExactlyOneLearnsOfTheConflict(t *testing.T) {
	for range 200 {
		var l Ledger
		var told atomic.Int64
		var both sync.WaitGroup
		for _, action := range []Action{Create, Delete} {
			both.Go(func() {
				if l.Declare("object", action) == Renamed {
					told.Add(1)
				}
			})
		}
		if both.Wait(); told.Load() != 1 {
			t.Fatalf("%d were told", told.Load())
		}
	}
}
