package main

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

func TestTheReportGivesRatiosOnlyForWhatWasMeasured(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	printComparison(&out, work{title: "%d record sets", peer: toolbox.AzureRM}, 200, map[side]costs{
		ours:  {apply: {requests: 20, wall: 2 * time.Second, resources: resources{provider: footprint{time.Second, 50e6}}}},
		peer:  {apply: {requests: 60, throttled: 4, wall: 5 * time.Second, resources: resources{provider: footprint{4 * time.Second, 240e6}}}},
		floor: {apply: {requests: 10, wall: time.Second}},
	})
	want := []string{
		"| apply | reconcile | 20 | 2.00 s | 1.00 s | 50 MB |  |  |",
		"| apply | azurerm | 60 (4 throttled) | 5.00 s | 4.00 s | 240 MB |  |  |",
		"| apply | floor | 10 | 1.00 s |  |  |  |  |",
		"| apply | *azurerm ÷ reconcile* | 3.00× | 2.50× | 4.00× | 4.80× |  |  |",
		"| apply | *reconcile ÷ floor* | 2.00× | 2.00× |  |  |  |  |",
	}
	if diff := cmp.Diff(want, strings.Split(strings.TrimSpace(out.String()), "\n")[4:]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAChangesFloorHasTerraformsTimeAListingAndTheWrites(t *testing.T) {
	t.Parallel()
	measured := map[side]costs{nothing: {plan: {wall: 10}, change: {wall: 20}}, floor: {plan: {wall: 1}, change: {wall: 2}}}
	for s, want := range map[step]time.Duration{plan: 11, change: 23} {
		if got, ok := bothFloors(measured, s); !ok || got.wall != want {
			t.Errorf("%s: got %v, want %v", s, got.wall, want)
		}
	}
}

func TestTheMedianIsOneWholeRun(t *testing.T) {
	t.Parallel()
	if got := median([]cost{{requests: 1, wall: 9}, {requests: 2, wall: 1}, {requests: 3, wall: 5}}); got != (cost{requests: 3, wall: 5}) {
		t.Errorf("got %#v", got)
	}
}

func TestTheProvidersTimeIsToldFromTheCLIs(t *testing.T) {
	t.Parallel()
	var used resources
	ended, err := used.parseStat("41 (a) name) Z 1 41 41 0 -1 4227084 900 800 0 0 120 30 40 5 20 0 1 0")
	if want := (resources{cli: footprint{cpu: 1500 * time.Millisecond}, provider: footprint{cpu: 450 * time.Millisecond}}); err != nil || !ended || used != want {
		t.Errorf("got %+v, %t, %v; want %+v of an ended process", used, ended, err, want)
	}
}

// unmoved is a server on which no step has any effect.
type unmoved struct{ kubernetes }

func (unmoved) count(context.Context, job) (tally, error) { return tally{objects: 3}, nil }

func TestAStepThatTheServerDoesNotShowIsAnError(t *testing.T) {
	t.Parallel()
	l := lab{backend: unmoved{}, proxy: proxy.New(nil)}
	defer l.proxy.Close()
	for s, done := range map[step]bool{apply: true, plan: true, change: false, destroy: false} {
		_, err := l.take(t.Context(), job{size: 3}, s, func(context.Context, step) (resources, error) { return resources{}, nil })
		if (err == nil) != done {
			t.Errorf("%s, with 3 unchanged objects on the server: the error is %v", s, err)
		}
	}
}

func TestFlagsNarrowTheRunAndKeepItsOrder(t *testing.T) {
	t.Parallel()
	opts, err := parseArgs([]string{"-work", "azure", "-steps", "plan,apply"}, io.Discard)
	if err != nil || len(opts.works) != 1 || opts.works[0].name != "azure" || !cmp.Equal(opts.steps, []step{apply, plan}) {
		t.Errorf("got %v and %v, %v", opts.works, opts.steps, err)
	}
	for args, want := range map[string]string{
		"-work aws": "not one of openstack, openstack-objects, azure", "-steps plan": "must include apply", "-runs 0": "must be positive",
		"-grow 10 -sides peer": "must include reconcile", "azure": "unexpected argument",
	} {
		var out strings.Builder
		if _, err := parseArgs(strings.Fields(args), &out); err == nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: got %v and %q, want %q", args, err, out.String(), want)
		}
	}
}
