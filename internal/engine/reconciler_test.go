package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/retry"
)

// timed runs a test on a fake clock, with a minute for its operations.
func timed(t *testing.T, test func(t *testing.T, ctx context.Context)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		test(t, ctx)
	})
}

func wanting(parts ...string) Request[thing] {
	return Request[thing]{Spec: thing{name: "a", parts: parts}}
}

// created returns a request for an object that a create has just made.
func created(ctx context.Context, t *testing.T, b *backend, parts ...string) Request[thing] {
	t.Helper()
	request := wanting(parts...)
	result, err := b.reconciler("us").Create(ctx, request)
	if err != nil {
		t.Fatal(err)
	}
	request.Record, b.calls = result.Record, nil
	return request
}

func wantRefusal(t *testing.T, err error, reason Reason) {
	t.Helper()
	if refusal, ok := IsRefusal(err); !ok || refusal.Decision.Reason != reason {
		t.Fatalf("got %v, want a refusal because %s", err, reason)
	}
}

// failing fails the first times of one call.
func failing(call string, times int, err error) func(string) error {
	return func(made string) error {
		if made != call || times == 0 {
			return nil
		}
		times--
		return err
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{before: failing("create", 2, retry.TransientAfter(errors.New("throttled"), 20*time.Second))}
		start := time.Now()
		created(ctx, t, b)
		if took := time.Since(start); took != 40*time.Second {
			t.Errorf("two pauses of 20s took %v", took)
		}
	})
}

func TestATerminalErrorIsNotRetried(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		forbidden := errors.New("forbidden")
		b := &backend{before: failing("observe", 1, forbidden)}
		if _, err := b.reconciler("us").Create(ctx, wanting()); !errors.Is(err, forbidden) || len(b.objects) > 0 {
			t.Errorf("got %v and %d objects, want the error and none", err, len(b.objects))
		}
	})
}

func TestATimeOutReportsTheLastCause(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{before: failing("create", -1, retry.Transient(errors.New("503 from the gateway")))}
		_, err := b.reconciler("us").Create(ctx, wanting())
		if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "503 from the gateway") {
			t.Errorf("got %v", err)
		}
		if tries := b.count("observe"); tries > 25 {
			t.Errorf("%d tries in a minute is no back-off", tries)
		}
	})
}

func TestALostReplyMakesNoSecondObject(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{inTwoSteps: true, after: failing("create", 1, retry.Transient(errors.New("reset")))}
		request := created(ctx, t, b)
		if len(b.objects) != 1 || b.objects[0].Incomplete || b.objects[0].Markers[0] != "us."+request.Record.Claim {
			t.Errorf("objects: %+v", b.objects)
		}
	})
}

func TestAnOperationIsPolledAtItsOwnPaceThroughFailedPolls(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		operation := &polls{every: 10 * time.Second, answers: []func() (bool, error){
			func() (bool, error) { return false, nil },
			func() (bool, error) { return false, retry.Transient(errors.New("500")) },
			func() (bool, error) { return true, nil },
		}}
		b := &backend{operation: operation}
		start := time.Now()
		created(ctx, t, b)
		if len(operation.at) != 3 || operation.at[2].Sub(start) != 30*time.Second {
			t.Errorf("polled at %v, from %v", operation.at, start)
		}
	})
}

func TestAnObjectThatShowsLateIsNotCreatedTwice(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{}
		var hidden []*stored
		b.after = func(call string) error {
			if call == "create" {
				hidden, b.objects = b.objects, nil
			} else if b.count("observe") == 5 {
				b.objects = hidden
			}
			return nil
		}
		if _, err := b.reconciler("us").Create(ctx, wanting()); err != nil || b.count("create") != 1 {
			t.Errorf("got %v after %v", err, b.calls)
		}
	})
}

func TestAMarkerThatIsDroppedIsAnError(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{forgets: true}
		request := wanting()
		for _, want := range []string{"did not keep its ownership marker", "did not keep it: reconcile_owner"} {
			if _, err := b.reconciler("us").Create(ctx, request); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
			request.Policy.IfExists = IfExistsAdopt
		}
	})
}

func TestAFailedObjectIsWrittenOnceAndThenReported(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{}
		request := created(ctx, t, b)
		b.objects[0].Phase, b.objects[0].Status = Failed, "out of capacity"
		_, err := b.reconciler("us").Update(ctx, request)
		if err == nil || !strings.Contains(err.Error(), "out of capacity") || b.count("update") != 1 {
			t.Errorf("got %v after %v", err, b.calls)
		}
	})
}

func TestConditionalWritesNeedNoRead(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{}
		r := b.reconciler("us")
		r.Type.ConditionalCreate, r.Type.ConditionalWrites = true, true
		request := wanting()
		result, err := r.Create(ctx, request)
		request.Record = result.Record
		_, destroyErr := r.Destroy(ctx, request)
		// This backend's replies are empty, so each write is read back.
		if want := []string{"create", "observe", "delete", "observe"}; errors.Join(err, destroyErr) != nil || !slices.Equal(b.calls, want) {
			t.Errorf("got %v, %v after %v", err, destroyErr, b.calls)
		}
	})
}

func TestAConditionalDeleteLeavesAnObjectThatHasLostItsMarker(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{}
		request := created(ctx, t, b)
		b.objects[0].Markers, b.objects[0].Version = nil, b.next()
		r := b.reconciler("us")
		r.Type.ConditionalWrites = true
		if result, err := r.Destroy(ctx, request); err != nil || result.Decision.Reason != ReasonNotOurs || len(b.objects) != 1 {
			t.Errorf("got %v, %v and %d objects", result.Decision, err, len(b.objects))
		}
	})
}

func TestAnUpdateRemovesOnlyThePartsThatThePlanSaw(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{}
		request := created(ctx, t, b, "old")
		b.objects[0].parts = append(b.objects[0].parts, "late")
		request.Spec.parts = []string{"new"}
		if _, err := b.reconciler("us").Update(ctx, request); err != nil || !slices.Equal(b.objects[0].parts, []string{"late", "new"}) {
			t.Errorf("got %v and parts %v", err, b.objects[0].parts)
		}
	})
}

func TestAnUpdateStopsIfTheObjectChangedHandsOrWent(t *testing.T) {
	for name, c := range map[string]struct {
		meddle func(*backend)
		reason Reason
	}{
		"another claim": {func(b *backend) { b.objects[0].Markers = []string{"us.other"} }, ReasonOwnerChanged},
		"no marker":     {func(b *backend) { b.objects[0].Markers = nil }, ReasonOwnerChanged},
		"another owner": {func(b *backend) { b.objects[0].Markers = []string{"them.x"} }, ReasonForeign},
		"deleted":       {func(b *backend) { b.objects = nil }, ReasonVanished},
	} {
		t.Run(name, func(t *testing.T) {
			timed(t, func(t *testing.T, ctx context.Context) {
				b := &backend{}
				request := created(ctx, t, b)
				c.meddle(b)
				request.Spec.parts, request.Policy.IfExists = []string{"new"}, IfExistsAdopt
				_, err := b.reconciler("us").Update(ctx, request)
				wantRefusal(t, err, c.reason)
				if !slices.Equal(b.calls, []string{"observe"}) {
					t.Errorf("calls: %v", b.calls)
				}
			})
		})
	}
}

func TestAFailedUpdateReportsWhatWasDone(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{}
		request := created(ctx, t, b, "old")
		b.after = failing("update", 1, errors.New("forbidden"))
		request.Spec.parts = []string{"new"}
		result, err := b.reconciler("us").Update(ctx, request)
		if err == nil || !slices.Equal(result.Object.Live, []string{"new"}) || !slices.Equal(result.Record.Declared, []string{"new", "old"}) {
			t.Errorf("got %v, %+v", err, result)
		}
	})
}

func TestTwoCreatesOfOneObjectInARunAreAnError(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		r := (&backend{}).reconciler("us")
		_, first := r.Create(ctx, wanting())
		_, second := r.Create(ctx, wanting())
		if first != nil {
			t.Fatal(first)
		}
		wantRefusal(t, second, ReasonDuplicate)
	})
}

func TestACreateWaitsForNoOtherResource(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{}
		created(ctx, t, b, "old")
		start := time.Now()
		_, err := b.reconciler("us").Create(ctx, wanting("old"))
		wantRefusal(t, err, ReasonExists)
		if took := time.Since(start); took > 0 {
			t.Errorf("it waited %v", took)
		}
	})
}

func TestACreateOverwritesOnlyWhatItsPlanShowed(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{}
		object := b.plant("a", []string{"seen"})
		request := wanting("new")
		request.Policy.IfExists = IfExistsAdopt
		planned, _, _ := b.reconciler("us").Preview(ctx, IntentCreate, request)
		request.Overwrites = &Overwrites{planned.Decision.Overwrites()}

		object.parts = []string{"seen", "late"}
		_, err := b.reconciler("us").Create(ctx, request)
		if wantRefusal(t, err, ReasonUnplanned); b.count("update") > 0 {
			t.Errorf("calls: %v", b.calls)
		}
		object.parts = []string{"seen"}
		if _, err := b.reconciler("us").Create(ctx, request); err != nil || !slices.Equal(object.parts, []string{"new"}) {
			t.Errorf("got %v and parts %v", err, object.parts)
		}
	})
}

func TestAnUpdatePutsBackOnlyWhatItsPlanSawMissing(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{}
		request := created(ctx, t, b, "ssh")
		request.Applied, request.Spec.parts = new(request.Spec), []string{"ssh", "web"}
		b.objects[0].parts = nil
		_, err := b.reconciler("us").Update(ctx, request)
		if wantRefusal(t, err, ReasonUnplanned); b.count("update") > 0 {
			t.Errorf("calls: %v", b.calls)
		}
		request.Record.Seen.Saw([]diff.Change{diff.Added("part", "ssh")})
		if _, err := b.reconciler("us").Update(ctx, request); err != nil || !slices.Equal(b.objects[0].parts, []string{"ssh", "web"}) {
			t.Errorf("got %v and parts %v", err, b.objects[0].parts)
		}
	})
}

type scoped struct {
	*backend
	scope string
}

func (s scoped) Scope(context.Context) (string, error) { return s.scope, nil }

func TestAnotherClustersNotFoundIsNotAbsence(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		home := &backend{}
		request := created(ctx, t, home)
		request.Record.Scope = "cluster a"
		r := home.reconciler("us")

		r.Type.Driver = scoped{&backend{}, "cluster b"}
		for _, operation := range []func(context.Context, Request[thing]) (Result[[]string], error){r.Refresh, r.Update, r.Destroy} {
			_, err := operation(ctx, request)
			if _, ok := errors.AsType[*ScopeError](err); !ok {
				t.Errorf("got %v, want a scope error", err)
			}
		}

		r.Type.Driver = scoped{home, "cluster a, restored"}
		if result, err := r.Refresh(ctx, request); err != nil || result.Record.Scope != "cluster a, restored" {
			t.Errorf("an object that carries our claim: got %v in %q", err, result.Record.Scope)
		}
	})
}

func TestTwoBlockedDeletesDoNotWaitForEachOther(t *testing.T) {
	timed(t, func(t *testing.T, ctx context.Context) {
		b := &backend{}
		request := created(ctx, t, b)
		inUse := errors.New("in use")
		b.before = func(call string) error {
			if call == "delete" {
				return retry.Blocked(inUse)
			}
			return nil
		}
		r := b.reconciler("us")
		var both sync.WaitGroup
		for range 2 {
			both.Go(func() {
				if _, err := r.Destroy(ctx, request); !errors.Is(err, inUse) {
					t.Errorf("got %v", err)
				}
			})
		}
		both.Wait()
	})
}
