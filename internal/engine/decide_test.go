package engine

import (
	"fmt"
	"testing"

	"terraform-provider-reconcile/internal/diff"
)

var testOwners = Owners{Current: "us", Previous: []string{"old", "capz:prod"}}

func marked(markers ...string) *Observation { return &Observation{Markers: markers} }

func terminating(markers ...string) *Observation {
	return &Observation{Markers: markers, Phase: Terminating}
}

type verdict struct {
	action Action
	reason Reason
}

func does(action Action) verdict    { return verdict{action: action} }
func refused(reason Reason) verdict { return verdict{ActionRefuse, reason} }

var (
	tracks   = verdict{ActionNothing, ReasonUsed}
	resumes  = verdict{ActionAdopt, ReasonLeftover}
	finishes = verdict{ActionDelete, ReasonTerminating}
	awaits   = verdict{ActionWait, ReasonTerminating}
	adopts   = does(ActionAdopt)

	addition   = []diff.Change{diff.Added("tags.team", "a")}
	overwrite  = []diff.Change{diff.Changed("ttl", "60", "300")}
	fixedField = []diff.Change{diff.Fixed("interval", "5m", "1h")}

	claimed  = Record{Claim: "mine", NextClaim: "next"}
	imported = Record{Imported: true, NextClaim: "next"}
	tracked  = Record{NextClaim: "next"}
)

// cell is one cell of the lifecycle table, under each value of if_exists.
type cell struct {
	why              string
	situation        Situation
	fail, use, adopt verdict
}

func always(why string, situation Situation, v verdict) cell { return cell{why, situation, v, v, v} }

func checkCells(t *testing.T, intent Intent, cells []cell) {
	t.Helper()
	for _, c := range cells {
		for ifExists, want := range map[IfExists]verdict{IfExistsFail: c.fail, IfExistsUse: c.use, IfExistsAdopt: c.adopt} {
			t.Run(fmt.Sprintf("%s/%s", c.why, ifExists), func(t *testing.T) {
				s := c.situation
				s.Intent, s.Owners, s.Policy.IfExists = intent, testOwners, ifExists
				decision := Decide(s)
				if got := (verdict{decision.Action, decision.Reason}); got != want {
					t.Errorf("decided %v, want %v", got, want)
				}
			})
		}
	}
}

func TestCreateFollowsTheLifecycleTable(t *testing.T) {
	exists, foreign := refused(ReasonExists), refused(ReasonForeign)
	incomplete := &Observation{Markers: []string{"us.dead"}, Incomplete: true}
	resume, replaces := Policy{Resume: true, OnDestroy: OnDestroyDelete}, verdict{ActionDelete, ReasonLeftover}
	checkCells(t, IntentCreate, []cell{
		always("an absent object is created", Situation{}, does(ActionCreate)),
		always("our own create is finished", Situation{Object: marked("us.next"), Record: tracked, Changes: addition}, does(ActionUpdate)),
		always("our own create is done", Situation{Object: marked("us.next"), Record: tracked}, does(ActionNothing)),
		always("an incomplete marker is made final",
			Situation{Object: &Observation{Markers: []string{"us.next"}, Incomplete: true}, Record: tracked}, does(ActionUpdate)),
		{"our owner's object is not taken for a leftover", Situation{Object: marked("us.dead")}, exists, tracks, adopts},
		{"nor is one that is incomplete", Situation{Object: incomplete}, exists, tracks, adopts},
		{"what a destroy of this apply has left is taken",
			Situation{Object: marked("us.old"), Changes: overwrite, Sibling: SiblingLeaves}, resumes, tracks, resumes},
		{"the user's word takes whatever differs", Situation{Object: marked("us.dead"), Changes: overwrite, Policy: resume}, resumes, tracks, resumes},
		{"the user's word replaces what cannot be updated", Situation{Object: marked("us.dead"), Changes: fixedField, Policy: resume}, replaces, tracks, replaces},
		{"the user's word deletes nothing that on_destroy would leave",
			Situation{Object: marked("us.dead"), Changes: fixedField, Policy: Policy{Resume: true, OnDestroy: OnDestroyKeep}},
			refused(ReasonImmutable), tracks, refused(ReasonImmutable)},
		{"the user's word is not for unmarked objects", Situation{Object: marked(), Policy: resume}, exists, tracks, adopts},
		{"an object tagged by hand is resumed", Situation{Object: marked("us"), Policy: resume}, resumes, tracks, resumes},
		{"our owner's object is not overwritten unasked", Situation{Object: marked("us.other"), Changes: overwrite}, exists, tracks, adopts},
		{"an unmarked object goes by if_exists", Situation{Object: marked()}, exists, tracks, adopts},
		{"a previous owner's goes by if_exists", Situation{Object: marked("old.x")}, exists, tracks, adopts},
		{"a previous tool's goes by if_exists", Situation{Object: &Observation{Tools: []string{"capz:prod"}}}, exists, tracks, adopts},
		{"another owner's is never claimed", Situation{Object: marked("them.x")}, foreign, tracks, foreign},
		{"another tool's is never claimed", Situation{Object: &Observation{Tools: []string{"capz:test"}}}, foreign, tracks, foreign},
		{"a malformed marker is never overwritten", Situation{Object: marked("Us!")}, foreign, tracks, foreign},
		{"an adoption never replaces", Situation{Object: marked(), Changes: fixedField}, exists, tracks, refused(ReasonImmutable)},
		{"a pause mark stops a claim", Situation{Object: &Observation{PauseMark: true}}, refused(ReasonPauseMark), tracks, refused(ReasonPauseMark)},
		always("a terminating object is waited for", Situation{Object: terminating("them.x")}, awaits),
		always("a new resource cannot start paused", Situation{Policy: Policy{Paused: true}}, refused(ReasonPaused)),
	})
}

func TestPlanFollowsTheLifecycleTable(t *testing.T) {
	foreign, fixed, restores := refused(ReasonForeign), refused(ReasonImmutable), verdict{ActionAdopt, ReasonRestore}
	paused, pausedByMark := verdict{ActionNothing, ReasonPaused}, verdict{ActionNothing, ReasonPauseMark}
	ours := func(phase Phase) *Observation { return &Observation{Markers: []string{"us.mine"}, Phase: phase} }
	checkCells(t, IntentKeep, []cell{
		always("an absent object is a create", Situation{Record: claimed}, does(ActionCreate)),
		always("ours is left as it is", Situation{Object: ours(Ready), Record: claimed}, does(ActionNothing)),
		always("drift is an update", Situation{Object: ours(Ready), Record: claimed, Changes: overwrite}, does(ActionUpdate)),
		always("failed provisioning is an update", Situation{Object: ours(Failed), Record: claimed}, does(ActionUpdate)),
		always("an operation under way is waited for", Situation{Object: ours(Busy), Record: claimed}, does(ActionUpdate)),
		always("not being ready is no reason to write", Situation{Object: ours(Pending), Record: claimed}, does(ActionNothing)),
		always("no update fixes an immutable field", Situation{Object: ours(Ready), Record: claimed, Changes: fixedField}, fixed),
		always("a killed adoption is recognised", Situation{Object: marked("us.next"), Record: claimed}, does(ActionNothing)),

		{"our owner's is adopted after an import", Situation{Object: marked("us.other"), Record: imported, Changes: overwrite}, adopts, tracks, adopts},
		{"another claim is refused", Situation{Object: marked("us.other"), Record: claimed}, refused(ReasonOtherClaim), tracks, adopts},
		{"the user's word takes what a killed replacement left",
			Situation{Object: marked("us.other"), Record: claimed, Changes: overwrite, Policy: Policy{Resume: true}}, resumes, tracks, resumes},
		{"a marker without a claim is refused", Situation{Object: marked("us"), Record: tracked}, refused(ReasonOtherClaim), tracks, adopts},

		{"an unmarked object is adopted after an import", Situation{Object: marked(), Record: imported, Changes: overwrite}, adopts, tracks, adopts},
		{"an adoption never replaces", Situation{Object: marked(), Record: imported, Changes: fixedField}, fixed, tracks, fixed},
		{"a lost marker is restored", Situation{Object: marked(), Record: claimed}, restores, tracks, restores},
		{"a lost marker is restored along with an edit",
			Situation{Object: marked(), Record: claimed, Changes: overwrite, AsApplied: true}, restores, tracks, restores},
		{"a lost marker on changed content is refused",
			Situation{Object: marked(), Record: claimed, Changes: addition}, refused(ReasonMarkerLost), tracks, adopts},
		{"agreement through ignore_changes restores no marker",
			Situation{Object: marked(), Record: claimed, Copied: true}, refused(ReasonMarkerLost), tracks, adopts},
		{"an object that was only used has no marker to restore", Situation{Object: marked(), Record: tracked}, refused(ReasonExists), tracks, adopts},

		{"a previous owner's is adopted", Situation{Object: marked("old.mine"), Record: claimed}, adopts, tracks, adopts},
		{"a previous tool's mark beside ours is removed",
			Situation{Object: &Observation{Markers: []string{"us.mine"}, Tools: []string{"capz:prod"}}, Record: claimed}, adopts, tracks, adopts},
		{"another owner's is refused", Situation{Object: marked("them.mine"), Record: claimed}, foreign, tracks, foreign},
		{"another owner's is refused after an import", Situation{Object: marked("them.x"), Record: imported}, foreign, tracks, foreign},
		{"a rival's marker beside ours is refused", Situation{Object: marked("us.mine", "them.x"), Record: claimed}, foreign, tracks, foreign},
		{"a malformed marker is refused", Situation{Object: marked("us.mine.x"), Record: claimed}, foreign, tracks, foreign},

		always("ours is recreated once it has terminated", Situation{Object: ours(Terminating), Record: claimed}, finishes),
		{"another's terminating object is tracked under use",
			Situation{Object: terminating(), Record: tracked}, awaits, tracks, awaits},

		always("a pause holds drift", Situation{Object: ours(Ready), Record: claimed, Changes: overwrite, Policy: Policy{Paused: true}}, paused),
		always("a pause holds an adoption", Situation{Object: marked(), Record: imported, Policy: Policy{Paused: true}}, paused),
		always("a pause holds a create", Situation{Record: claimed, Policy: Policy{Paused: true}}, paused),
		always("a pause mark holds drift",
			Situation{Object: &Observation{Markers: []string{"us.mine"}, PauseMark: true}, Record: claimed, Changes: overwrite}, pausedByMark),
	})
}

func TestDestroyFollowsTheLifecycleTable(t *testing.T) {
	leaves, detach := verdict{ActionNothing, ReasonNotOurs}, Policy{OnDestroy: OnDestroyDetach}
	checkCells(t, IntentDestroy, []cell{
		always("an absent object needs nothing", Situation{Record: claimed}, does(ActionNothing)),
		always("ours is deleted", Situation{Object: marked("us.mine"), Record: claimed}, does(ActionDelete)),
		always("ours is kept", Situation{Object: marked("us.mine"), Record: claimed, Policy: Policy{OnDestroy: OnDestroyKeep}}, verdict{ActionNothing, ReasonKept}),
		always("ours is detached", Situation{Object: marked("us.mine"), Record: claimed, Policy: detach}, does(ActionRelease)),
		always("ours is left to the resource that has just come to use it",
			Situation{Object: marked("us.mine"), Record: claimed, Sibling: SiblingUses}, verdict{ActionNothing, ReasonInUse}),
		always("another claim is left", Situation{Object: marked("us.other"), Record: claimed}, leaves),
		always("another claim is not detached", Situation{Object: marked("us.other"), Record: claimed, Policy: detach}, leaves),
		always("a marker without a claim is left", Situation{Object: marked("us"), Record: Record{}}, leaves),
		always("an unmarked object is left", Situation{Object: marked(), Record: claimed}, leaves),
		{"what would get its marker back is deleted",
			Situation{Object: marked(), Record: claimed, AsApplied: true, Policy: Policy{OnDestroy: OnDestroyDelete}}, does(ActionDelete), leaves, does(ActionDelete)},
		always("a marker that was lost after the plan leaves the object", Situation{
			Object: marked(), Record: Record{Claim: "mine", Seen: Seen{Marks: []string{"us.mine"}}}, AsApplied: true, Policy: Policy{OnDestroy: OnDestroyDelete},
		}, leaves),
		always("a detach that was killed deletes nothing", Situation{Object: marked(), Record: claimed, AsApplied: true, Policy: detach}, leaves),
		always("an import that was never adopted is left", Situation{Object: marked("us.other"), Record: imported}, leaves),
		always("a previous owner's is left", Situation{Object: marked("old.mine"), Record: claimed}, leaves),
		always("another owner's is left", Situation{Object: marked("them.mine"), Record: claimed}, leaves),
		always("a malformed marker is left", Situation{Object: marked(""), Record: claimed}, leaves),
		always("our part of a delete is finished", Situation{Object: terminating("us.mine"), Record: claimed}, does(ActionDelete)),
		{"another's delete is waited for", Situation{Object: terminating(), Record: claimed}, awaits, leaves, awaits},
		always("a pause refuses", Situation{Object: marked("us.mine"), Record: claimed, Policy: Policy{Paused: true}}, refused(ReasonPaused)),
		always("a pause mark refuses",
			Situation{Object: &Observation{Markers: []string{"us.mine"}, PauseMark: true}, Record: claimed, Policy: detach}, refused(ReasonPauseMark)),
	})
}

func TestTheFurthestMarkNamesTheOwner(t *testing.T) {
	object := &Observation{Markers: []string{"us.mine", "them.x"}, Tools: []string{"capz:prod"}}
	if ownership, owner := testOwners.OwnershipOf(object, "mine"); ownership != Foreign || owner != "them" {
		t.Errorf("got %v of %q, want foreign of them", ownership, owner)
	}
}
