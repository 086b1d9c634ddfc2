package secgroup

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheTagsOfASetAreAStoredFormat(t *testing.T) {
	t.Parallel()
	got := readSet([]string{
		"reconcile_rules_owner:web=us.abc", "reconcile_rules_held:web=AAAAAAAABBBBBBBB.CCCCCCCC", "reconcile_rules_held:web=.BBBBBBBB",
		"reconcile_rules_held:other=DDDDDDDD.", "reconcile_rules_held=EEEEEEEE.",
		"reconcile_rules_held:web=.FFFFFFFF", "reconcile_rules_heir:web=FFFFFFFFGGGGGGGG.",
	}, "web")
	if want := (holds{"AAAAAAAA": true, "BBBBBBBB": true, "CCCCCCCC": false, "FFFFFFFF": true}); !maps.Equal(got.holds, want) || got.exclusive || !got.marked() {
		t.Errorf("got %+v", got)
	}
}

func TestEditingHoldsLosesNoneAtAnyWriteAndNeedsOneSpareTag(t *testing.T) {
	t.Parallel()
	random, name := rand.New(rand.NewPCG(5, 2026)), strings.Repeat("n", longestSetName)
	var tags []string
	for round := range 300 {
		before, wanted := readSet(tags, name).holds, holds{}
		for i := range random.IntN(150) {
			if random.IntN(20) > 0 {
				wanted[holdKey(fmt.Sprintf("%08d", i))] = i%3 > 0 || random.IntN(50) == 0
			}
		}
		script := newTagScript(tags)
		script.record(name, wanted)
		if most := max(len(tags), len(script.tags)) + 1; script.peak > most || !maps.Equal(readSet(script.tags, name).holds, wanted) {
			t.Fatalf("round %d: %q became %q, by way of %d tags", round, tags, script.tags, script.peak)
		}

		// Some runs are cut short, and the next starts from there.
		replay, writes := newTagScript(tags), script.take()
		if random.IntN(3) == 0 {
			writes = writes[:random.IntN(len(writes)+1)]
		}
		for _, write := range writes {
			if write.wanted {
				replay.add(write.tag)
			} else {
				replay.remove(write.tag)
			}
			now := readSet(replay.tags, name).holds
			for key := range before {
				if wanted.has(key) && !now.has(key) || len(write.tag) > longestText {
					t.Fatalf("round %d: after %v, %s is lost or the tag is too long", round, write, key)
				}
			}
		}
		if script.record(name, wanted); len(script.take()) > 0 {
			t.Fatalf("round %d: holds that are right are written again", round)
		}
		tags = replay.tags
	}
}
