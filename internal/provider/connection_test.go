package provider_test

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestADNSOnlyConfigurationTouchesNoOtherBackend(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure, sandboxtest.OpenStack, sandboxtest.Kubernetes)
	s := subjectNamed("private_dns_record_set").stageIn(t, env)
	w := acctest.NewWorkspace(t, env)
	w.Init(s.resource(first))
	w.Apply()
	s.check(s.holds(first, claimOf(s.Inspect().Marker)))
	for _, request := range env.AllRequests() {
		if request.Backend != proxy.Azure {
			t.Errorf("the provider sent %v", request)
		}
	}

	// Nor does it need their settings.
	for i, setting := range w.Env {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "OS_") || strings.HasPrefix(name, "KUBE") {
			w.Env[i] = name + "="
		}
	}
	w.Must("destroy", "-auto-approve")
	s.check(s.gone())
}

func TestABadConnectionNamesItsCauseAndLeavesStateAlone(t *testing.T) {
	t.Parallel()
	type fault struct{ setting, value, says string }
	// A port that a server has closed could go to another test's.
	const closed, unreachable = `"https://127.0.0.1:1"`, "cannot reach 127.0.0.1"
	faults := map[string][]fault{
		"private_dns_zone": {{"client_id", `""`, "client_id"}, {"client_secret", `"not-the-secret"`, "client_secret"}, {"metadata_host", closed, unreachable}},
		"security_group":   {{"auth_url", `""`, "auth_url"}, {"password", `"not-the-password"`, "password"}, {"auth_url", closed, unreachable}},
		"dr_policy": {
			{"config_path", `""`, "config_path"},
			{"config_path", "$2\n token = \"not-the-token\"", "credentials"},
			{"config_path", "$2\n host = " + closed, unreachable},
		},
	}
	onePerBackend(t, func(t *testing.T, s *stage) {
		resource := s.applied()
		claim := resource.Attribute("claim")
		fails := func(settings acctest.Settings, says string) {
			t.Helper()
			resource.Settings = settings
			acctest.WantText(t, resource.Apply(s.Arguments(second)).Errors, says)
			fresh := acctest.NewDirect(t, settings, s.typeName)
			acctest.WantText(t, fresh.Apply(s.Arguments(second)).Errors, says)
			if fresh.InState() || resource.Attribute("claim") != claim {
				t.Error("state has changed")
			}
		}
		for _, f := range append(faults[s.name], fault{"owner", "null", "The provider has no owner"}) {
			setting := regexp.MustCompile(`(?m)^(\s*` + f.setting + `\s+= )(.*)$`)
			fails(acctest.Settings(setting.ReplaceAllString(string(s.settings), "${1}"+f.value)), f.says)
		}
		s.check(s.holds(first, claim))
	})
}

func TestABackendThatNeverAnswersHoldsUpNeitherPlanNorApply(t *testing.T) {
	t.Parallel()
	onePerBackend(t, func(t *testing.T, s *stage) {
		defer s.env.InterceptAll(proxy.Hang)()
		resource := s.direct()
		plan := resource.Plan(s.Arguments(first), "timeouts {\n  create = \"1500ms\"\n}")
		plan.Did(t, acctest.Create)
		acctest.WantText(t, plan.Warnings, "Could not check")
		// Only a request that outlasts the timeout meets this deadline.
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		acctest.WantText(t, resource.ApplyPlan(ctx, plan).Errors, "Timed out trying to create")
		if ctx.Err() != nil || resource.InState() {
			t.Errorf("the apply ended with %v, and in state is %t", ctx.Err(), resource.InState())
		}
	})
}

func TestAnUnknownOwnerDoesNotFailThePlanOfANewResource(t *testing.T) {
	t.Parallel()
	s := subjectNamed("private_dns_record_set").stage(t)
	w := acctest.NewWorkspace(t, s.env)
	w.Init(acctest.ResourceBlock("terraform_data", "owner", `input = "`+acctest.Owner+`"`),
		acctest.Settings("owner = terraform_data.owner.output").Block(), s.resource(first))
	w.Apply()
	s.check(s.holds(first, claimOf(s.Inspect().Marker)))
}

func TestAReaderOfTheProjectCanPlan(t *testing.T) {
	t.Parallel()
	for _, subject := range openStackSubjects {
		s := subject.stage(t)
		resource, reader := s.applied(), s.env.AsReader(t)
		resource.Settings = acctest.SettingsFor(reader, acctest.Owner)
		resource.Plan(s.Arguments(second)).Did(t, acctest.Update)
		if writes := reader.Writes(); len(writes) > 0 {
			t.Errorf("the plan of a %s sent %v", subject.name, writes)
		}
	}
}

func TestEveryBackendIsToldTheProvidersVersion(t *testing.T) {
	t.Parallel()
	onePerBackend(t, func(t *testing.T, s *stage) {
		s.applied()
		for _, request := range s.env.Requests() {
			acctest.WantText(t, request.Header.Get("User-Agent"), "terraform-provider-reconcile/"+acctest.Version+" Terraform/")
		}
	})
}
