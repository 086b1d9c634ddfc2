package engine_test

import (
	"cmp"
	"testing"

	"terraform-provider-reconcile/internal/engine"
)

func TestTheResourceBehindAnObjectIsManagedOnlyWhenItIsOurs(t *testing.T) {
	t.Parallel()
	const (
		create, keep, destroy = engine.IntentCreate, engine.IntentKeep, engine.IntentDestroy
		fail, use, adopt      = engine.IfExistsFail, engine.IfExistsUse, engine.IfExistsAdopt
		deadRun, unmarked     = "us.other", "none"
	)
	var (
		unknown   = engine.Backing{State: engine.BackingUnknown, Draft: true}
		absent    = engine.Backing{State: engine.BackingAbsent, Draft: true}
		found     = engine.Backing{State: engine.BackingFound, Draft: true}
		skipped   = engine.Backing{State: engine.BackingFound}
		theirs    = engine.Backing{State: engine.BackingFound, Draft: true, Tools: []string{"capz:other"}}
		handed    = engine.Backing{State: engine.BackingFound, Draft: true, Tools: []string{"capz:old"}}
		unmade    = engine.Backing{State: engine.BackingEngaged, Draft: true}
		engaged   = engine.Backing{State: engine.BackingEngaged}
		suspended = engine.Backing{State: engine.BackingEngaged, Suspended: true}
	)
	for why, c := range map[string]struct {
		intent                              engine.Intent
		ifExists                            engine.IfExists
		backing                             engine.Backing
		marker                              string
		edited, paused, pauseMark, imported bool
		want                                engine.Action
		reason                              engine.Reason
	}{
		"no answer yet, so nothing is engaged": {intent: create, ifExists: adopt, backing: unknown, want: engine.ActionNone},
		"an absent one is created":             {intent: create, ifExists: fail, backing: absent, want: engine.ActionEngage},
		"use creates an absent one":            {intent: keep, ifExists: use, backing: absent, want: engine.ActionEngage},
		"an edit voids the answer":             {intent: keep, ifExists: fail, backing: absent, edited: true, want: engine.ActionUpdate},
		"fail removes its probe": {
			intent: create, ifExists: fail, backing: found, want: engine.ActionWithdraw, reason: engine.ReasonBackingExists,
		},
		"fail keeps an object that is in state": {
			intent: keep, ifExists: fail, backing: found, want: engine.ActionRefuse, reason: engine.ReasonBackingExists,
		},
		"fail never removes an object that has been in service": {
			intent: create, ifExists: fail, backing: skipped, marker: deadRun, want: engine.ActionRefuse, reason: engine.ReasonBackingExists,
		},
		"an import does not adopt the resource": {
			intent: keep, ifExists: fail, backing: skipped, marker: unmarked, imported: true,
			want: engine.ActionRefuse, reason: engine.ReasonBackingExists,
		},
		"use settles its probe":          {intent: create, ifExists: use, backing: found, want: engine.ActionSettle},
		"use then tracks":                {intent: create, ifExists: use, backing: skipped, want: engine.ActionTrack},
		"use takes another owner's too":  {intent: keep, ifExists: use, backing: theirs, want: engine.ActionSettle},
		"use still edits its probe":      {intent: keep, ifExists: use, backing: found, edited: true, want: engine.ActionUpdate},
		"adopt engages":                  {intent: keep, ifExists: adopt, backing: found, want: engine.ActionEngage},
		"adopt claims the object first":  {intent: create, ifExists: adopt, backing: skipped, marker: unmarked, want: engine.ActionAdopt},
		"adopt takes a previous owner's": {intent: create, ifExists: adopt, backing: handed, want: engine.ActionEngage},
		"adopt leaves another owner's": {
			intent: create, ifExists: adopt, backing: theirs, want: engine.ActionWithdraw, reason: engine.ReasonBackingForeign,
		},
		"a dead run's answer is asked again": {intent: create, ifExists: use, backing: absent, marker: deadRun, want: engine.ActionReprobe},
		"a dead run's probe is resumed":      {intent: create, ifExists: use, backing: found, marker: deadRun, want: engine.ActionResume},
		"a failed create takes its cure":     {intent: create, ifExists: fail, backing: unmade, marker: deadRun, edited: true, want: engine.ActionResume},
		"an object in service is not overwritten": {
			intent: create, ifExists: fail, backing: engaged, marker: deadRun, edited: true, want: engine.ActionRefuse, reason: engine.ReasonExists,
		},
		"a create does not end another resource's pause": {
			intent: create, ifExists: fail, backing: suspended, marker: deadRun, want: engine.ActionRefuse, reason: engine.ReasonExists,
		},
		"pausing stops the operator": {intent: keep, backing: engaged, paused: true, want: engine.ActionSuspend, reason: engine.ReasonPaused},
		"pausing twice writes once":  {intent: keep, backing: suspended, paused: true, want: engine.ActionHold, reason: engine.ReasonPaused},
		"pausing engages nothing":    {intent: keep, backing: absent, paused: true, want: engine.ActionHold, reason: engine.ReasonPaused},
		"pausing leaves another's operator": {
			intent: keep, backing: engaged, marker: "them.x", paused: true, want: engine.ActionHold, reason: engine.ReasonPaused,
		},
		"the pause mark stops even that write": {
			intent: keep, backing: engaged, paused: true, pauseMark: true, want: engine.ActionHold, reason: engine.ReasonPaused,
		},
		"unpausing starts the operator": {intent: keep, backing: suspended, want: engine.ActionUpdate},
		"destroy removes a probe":       {intent: destroy, ifExists: use, backing: found, want: engine.ActionDelete},
	} {
		situation := engine.Situation{
			Intent: c.intent, Policy: engine.Policy{IfExists: c.ifExists, Paused: c.paused},
			Owners: engine.Owners{Current: "us", Previous: []string{"capz:old"}},
			Record: engine.Record{Claim: "mine", Imported: c.imported},
			Object: &engine.Observation{Backing: c.backing, PauseMark: c.pauseMark},
		}
		if c.marker != unmarked {
			situation.Object.Markers = []string{cmp.Or(c.marker, "us.mine")}
		}
		if c.edited {
			situation.Changes = []engine.Change{engine.Changed("spec.location", "east", "west")}
		}
		if got := engine.Decide(situation); got.Action != c.want || got.Reason != c.reason {
			t.Errorf("%s: got %s (%s), want %s (%s)", why, got.Action, got.Reason, c.want, c.reason)
		}
	}
}
