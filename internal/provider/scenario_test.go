package provider_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"terraform-provider-reconcile/internal/testing/acctest"
)

const (
	first  = acctest.First
	second = acctest.Second
)

// TestScenarios takes every resource through the lifecycle with the real CLI. After each step that
// applies, the framework checks that the next plan is empty.
func TestScenarios(t *testing.T) {
	t.Parallel()
	sweepSubjects(t, stageTests{
		"create, update, repair and destroy": createUpdateRepairDestroy,
		"import and adopt":                   importAndAdopt,
	}, stageTests{
		"each value of if_exists":          eachValueOfIfExists,
		"another owner and a previous one": anotherOwnerAndAPreviousOne,
		"a stripped marker":                strippedMarker,
		"a second state and an old claim":  secondStateAndOldClaim,
		"pause, unpause and detach":        pauseUnpauseDetach,
		"the new instance before the old":  createBeforeDestroy,
	})
	withDrill(t, drillScenarios)
}

func createUpdateRepairDestroy(t *testing.T, s *stage) {
	defer s.plantBystanders()()
	var made acctest.Snapshot
	inPlace := func() error {
		if now := s.Inspect(); now.Birth != made.Birth || now.Marker != made.Marker {
			return fmt.Errorf("the object was %+v and is now %+v", made, now)
		}
		return nil
	}
	var steps []resource.TestStep
	steps = append(steps,
		resource.TestStep{
			Config: s.config(first), ConfigPlanChecks: s.plans(plancheck.ResourceActionCreate),
			Check: s.held(first, func() error { made = s.Inspect(); return nil }),
			ConfigStateChecks: []statecheck.StateCheck{
				s.attribute("owner", knownvalue.StringExact(acctest.Owner)),
				s.attribute("ready", knownvalue.Bool(true)),
				s.attribute("drift", knownvalue.ListSizeExact(0)),
			},
		},
		resource.TestStep{Config: s.config(second), ConfigPlanChecks: s.plans(plancheck.ResourceActionUpdate), Check: s.held(second, inPlace)},
		resource.TestStep{
			PreConfig: func() { s.Fill(first) },
			Config:    s.config(second), ConfigPlanChecks: s.plans(plancheck.ResourceActionUpdate), Check: s.held(second, inPlace),
		},
		resource.TestStep{
			// The next step's arguments are known only once the object has been removed.
			PreConfig:    func() { s.Remove(); steps[len(steps)-1].Config = s.config(second) },
			RefreshState: true, ExpectNonEmptyPlan: true,
		},
		resource.TestStep{Config: s.config(second), ConfigPlanChecks: s.plans(plancheck.ResourceActionCreate), Check: s.held(second)},
	)
	s.run(t, s.gone, steps...)
}

func importAndAdopt(t *testing.T, s *stage) {
	s.Plant(first, "")
	planted := s.Inspect()
	importing := s.config(first) + fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", s.address, s.ImportID())
	s.run(t, s.gone,
		resource.TestStep{
			Config: importing,
			ConfigPlanChecks: acctest.Plans(s.address, plancheck.ResourceActionUpdate,
				plancheck.ExpectKnownValue(s.address, tfjsonpath.New("managed"), knownvalue.Bool(true))),
			Check: s.held(first, s.bornAs(&planted)),
		},
	)
}

func eachValueOfIfExists(t *testing.T, s *stage) {
	s.Plant(first, "")
	planted := s.Inspect()
	untouched := func() error { return s.is(planted) }
	s.run(t, s.gone,
		resource.TestStep{Config: s.config(second), ExpectError: acctest.Says("already exists", use, adopt, "import {", s.ImportID())},
		resource.TestStep{
			Config: s.config(second, use), ConfigPlanChecks: s.plans(plancheck.ResourceActionCreate), Check: backend(untouched),
			ConfigStateChecks: []statecheck.StateCheck{
				s.attribute("managed", knownvalue.Bool(false)), s.attribute("owner", knownvalue.Null()), s.drifts(),
			},
		},
		resource.TestStep{Config: s.settings.Block(), Check: backend(untouched)},
		resource.TestStep{
			Config: s.config(second, adopt), ConfigPlanChecks: s.plans(plancheck.ResourceActionCreate), Check: s.held(second, s.bornAs(&planted)),
		},
	)
}

func anotherOwnerAndAPreviousOne(t *testing.T, s *stage) {
	s.Plant(first, "team-b.k3v7q2m4xa")
	planted := s.Inspect()
	refusal := acctest.Says("belongs to another owner", `"team-b"`, use, "previous_owners")
	steps := []resource.TestStep{
		{Config: s.config(second, adopt), ExpectError: refusal},
		{Config: s.config(second, use), ConfigStateChecks: []statecheck.StateCheck{s.attribute("owner", knownvalue.StringExact("team-b"))}},
		{Config: s.config(second), ExpectError: refusal},
	}
	s.takingOverFrom("team-b")
	s.run(t, s.gone, append(steps, resource.TestStep{
		PreConfig: func() { s.check(s.is(planted)) },
		Config:    s.config(second), ConfigPlanChecks: s.plans(plancheck.ResourceActionUpdate), Check: s.held(second, s.bornAs(&planted)),
	})...)
}

func strippedMarker(t *testing.T, s *stage) {
	var stripped acctest.Snapshot
	s.run(t, func() error { return s.is(stripped) },
		resource.TestStep{Config: s.config(first), Check: s.held(first)},
		resource.TestStep{
			PreConfig: func() { s.SetMarker("") },
			Config:    s.config(first), ConfigPlanChecks: s.plans(plancheck.ResourceActionUpdate), Check: s.held(first),
		},
		resource.TestStep{
			PreConfig: func() { s.Fill(second); s.SetMarker(""); stripped = s.Inspect() },
			Config:    s.config(first), ExpectError: acctest.Says("has lost its marker and has changed", use, adopt, "removed block"),
		},
	)
}

func secondStateAndOldClaim(t *testing.T, s *stage) {
	other := s.direct()
	var taken acctest.Snapshot
	// The old instance is destroyed at the end, and must leave what the other state holds.
	s.run(t, func() error { return s.is(taken) },
		resource.TestStep{Config: s.config(first), Check: s.held(first)},
		resource.TestStep{
			PreConfig: func() {
				made := s.Inspect()
				acctest.WantText(t, other.Apply(s.Arguments(second)).Errors, "already exists", "would overwrite")
				acctest.WantText(t, other.Apply(s.Arguments(first)).Errors, "already exists", resuming)
				s.check(s.is(made))
				other.Resume = true
				acctest.WantText(t, other.Apply(s.Arguments(first)).OK(t).Warnings, "was taken over from an earlier run")
				s.check(s.holds(first, other.Attribute("claim")))
				taken = s.Inspect()
			},
			Config: s.config(first), ExpectError: acctest.Says("is held by another resource", use, adopt, "removed block"),
		},
	)
}

func pauseUnpauseDetach(t *testing.T, s *stage) {
	var drifted, last acctest.Snapshot
	detached := func() error {
		if got := s.Inspect(); got.Copies != 1 || got.Marker != "" || got.Residue != "" || got.Birth != last.Birth {
			return fmt.Errorf("the object was %+v and is now %+v, want it there with nothing of ours on it", last, got)
		}
		return nil
	}
	s.run(t, detached,
		resource.TestStep{Config: s.config(first, paused), ExpectError: acctest.Says("A paused resource cannot be created")},
		resource.TestStep{Config: s.config(first), Check: s.held(first)},
		resource.TestStep{Config: s.config(first, paused)},
		resource.TestStep{
			PreConfig: func() { s.Fill(second); drifted = s.Inspect() },
			Config:    s.config(first, paused), ConfigPlanChecks: s.plans(plancheck.ResourceActionNoop),
			ConfigStateChecks: []statecheck.StateCheck{s.drifts()},
		},
		resource.TestStep{Config: s.settings.Block(), ExpectError: acctest.Says("is paused", "cannot be destroyed")},
		resource.TestStep{
			PreConfig: func() { s.check(s.is(drifted)) },
			Config:    s.config(first, detach), ConfigPlanChecks: s.plans(plancheck.ResourceActionUpdate),
			Check: s.held(first, func() error { last = s.Inspect(); return nil }),
		},
	)
}

func createBeforeDestroy(t *testing.T, s *stage) {
	triggered := func(trigger int, extra ...string) string {
		return s.config(first, append(extra, "lifecycle {\n  create_before_destroy = true\n  replace_triggered_by = [terraform_data.trigger]\n}")...) +
			acctest.ResourceBlock("terraform_data", "trigger", fmt.Sprintf("input = %d", trigger))
	}
	var made acctest.Snapshot
	s.run(t, s.gone,
		resource.TestStep{Config: triggered(1), Check: s.held(first, func() error { made = s.Inspect(); return nil })},
		resource.TestStep{
			Config: triggered(2, adopt), ConfigPlanChecks: s.plans(plancheck.ResourceActionCreateBeforeDestroy),
			Check: s.held(first, s.bornAs(&made), func() error {
				if s.Inspect().Marker == made.Marker {
					return errors.New("the new instance has the old one's claim")
				}
				made = s.Inspect()
				return nil
			}),
		},
		resource.TestStep{Config: triggered(3), ExpectError: acctest.Says("already exists", "create_before_destroy", adopt)},
		resource.TestStep{PreConfig: func() { s.check(s.is(made)) }, Config: triggered(3, adopt), Check: s.held(first, s.bornAs(&made))},
	)
}

// run runs the steps and then destroys, after which the backend must pass the check.
func (s *stage) run(t *testing.T, afterDestroy func() error, steps ...resource.TestStep) {
	t.Helper()
	acctest.Run(t, resource.TestCase{Steps: steps, CheckDestroy: backend(afterDestroy)})
}

func backend(check func() error) resource.TestCheckFunc {
	return func(*terraform.State) error { return check() }
}

// held checks that the object has the content and the claim that state has, and then runs more checks.
func (s *stage) held(content acctest.Content, more ...func() error) resource.TestCheckFunc {
	return func(state *terraform.State) error {
		attributes := state.RootModule().Resources[s.address].Primary.Attributes
		errs := []error{s.holds(content, attributes["claim"])}
		if attributes["managed"] != "true" {
			errs = append(errs, errors.New("the resource is not managed"))
		}
		for _, check := range more {
			errs = append(errs, check())
		}
		return errors.Join(errs...)
	}
}

func (s *stage) bornAs(before *acctest.Snapshot) func() error {
	return func() error {
		if birth := s.Inspect().Birth; birth != before.Birth {
			return fmt.Errorf("the object was made again: %s is now %s", before.Birth, birth)
		}
		return nil
	}
}

func (s *stage) plans(action plancheck.ResourceActionType) resource.ConfigPlanChecks {
	return acctest.Plans(s.address, action)
}

func (s *stage) attribute(name string, want knownvalue.Check) statecheck.StateCheck {
	return statecheck.ExpectKnownValue(s.address, tfjsonpath.New(name), want)
}

func (s *stage) drifts() statecheck.StateCheck {
	return statecheck.ExpectKnownValue(s.address, tfjsonpath.New("drift").AtSliceIndex(0), knownvalue.NotNull())
}
