package provider_test

import (
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

const (
	keep     = `on_destroy = "keep"`
	resuming = "RECONCILE_RESUME=true"
	deadRun  = acctest.Owner + ".k3v7q2m4xa"
)

func TestThePlanRefusesWhatTheApplyWould(t *testing.T) {
	t.Parallel()
	forEachSubject(t, stageTests{
		"an object that exists": func(t *testing.T, s *stage) {
			s.Plant(first, "")
			resource := s.direct()
			acctest.WantText(t, resource.Plan(s.Arguments(second)).Errors, "already exists", adopt)
			s.wantNoWrites()
			resource.Apply(s.Arguments(second), adopt).OK(t)
			s.wantHeld(resource, second, adopt)
		},
		"strict = false moves the refusal to the apply": func(t *testing.T, s *stage) {
			s.Plant(first, deadRun)
			planted, resource := s.Inspect(), s.direct()
			acctest.WantText(t, resource.Plan(s.Arguments(first)).Errors, "already exists", "strict = false")
			resource.Settings = acctest.SettingsFor(s.env, acctest.Owner, "strict = false")
			plan := resource.Plan(s.Arguments(first))
			acctest.WantText(t, plan.Did(t, acctest.Create).Warnings, "already exists", "will be refused")
			acctest.WantText(t, resource.ApplyPlan(t.Context(), plan).Errors, "already exists", resuming)
			s.check(s.is(planted))
		},
		"an object that has changed hands": func(t *testing.T, s *stage) {
			resource := s.applied()
			s.SetMarker("team-b.k3v7q2m4xa")
			acctest.WantText(t, resource.Plan(s.Arguments(first)).Errors, "belongs to another owner", use)
			resource.Apply(s.Arguments(first), use).OK(t)
		},
		"a copy of the configuration, even after its plan": func(t *testing.T, s *stage) {
			copied := s.direct()
			early := copied.Plan(s.Arguments(first))
			original := s.applied()
			made := s.Inspect()
			acctest.WantText(t, copied.Plan(s.Arguments(first)).Errors, "already exists", "moved block", resuming, "a copy of another")
			acctest.WantText(t, copied.ApplyPlan(t.Context(), early).Errors, "already exists", resuming)
			s.check(s.is(made))
			s.wantHeld(original, first)
		},
	})
}

func TestKeepLeavesTheObjectAndItsMarker(t *testing.T) {
	t.Parallel()
	forEachSubject(t, stageTests{"destroy": func(t *testing.T, s *stage) {
		resource := s.applied(keep)
		made := s.Inspect()
		s.env.ResetRequests()
		resource.Destroy().Did(t, acctest.Delete)
		s.wantNoWrites()
		s.check(s.is(made))
	}})
}

// RECONCILE_RESUME is read from the environment, so this takes a process of its own.
func TestTheUsersWordResumesEveryLeftoverWhateverDiffers(t *testing.T) {
	t.Parallel()
	stages, w := allSubjects(t)
	for _, s := range stages {
		s.Plant(first, deadRun)
	}
	w.Init(stages.config(second))
	output := w.Fails("apply", "-auto-approve")
	for _, s := range stages {
		acctest.WantText(t, output, "with "+s.address+",", resuming)
		s.check(s.holds(first, claimOf(deadRun)))
	}

	w.Env = append(w.Env, resuming)
	w.Apply()
	state := w.Read("terraform.tfstate")
	for _, s := range stages {
		claim := claimOf(s.Inspect().Marker)
		s.check(s.holds(second, claim))
		acctest.WantText(t, state, claim)
	}
}

func TestASwitchThatIsNeitherTrueNorFalseIsAnError(t *testing.T) {
	t.Parallel()
	s := subjectNamed("private_dns_record_set").stage(t)
	w := acctest.NewWorkspace(t, s.env)
	w.Init(s.resource(first))
	w.Env = append(w.Env, "RECONCILE_STRICT=yes", "RECONCILE_RESUME=please")
	wantCount(t, w.Fails("plan"), "must be true or false", 2)
}
