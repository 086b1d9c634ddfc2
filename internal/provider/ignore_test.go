package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

// ignoring is the resources with their first content, and ignore_changes on each argument in which the second differs.
func (all stages) ignoring(extra ...string) string {
	var config strings.Builder
	for _, s := range all {
		names := strings.Join(acctest.DifferingArguments(s.t, s.Arguments(first), s.Arguments(second)), ", ")
		config.WriteString(s.resource(first, append(extra, fmt.Sprintf("lifecycle {\n  ignore_changes = [%s]\n}", names))...))
	}
	return config.String()
}

func (all stages) stillHold(t *testing.T, content acctest.Content, after string) {
	t.Helper()
	for _, s := range all {
		if got := s.Inspect(); got.Content != content || !strings.HasPrefix(got.Marker, acctest.Owner+".") {
			t.Errorf("after %s, %s is %+v, want it ours with the %s content", after, s.name, got, content)
		}
	}
}

func TestIgnoreChangesNeverBringsAnOldValueBack(t *testing.T) {
	t.Parallel()
	t.Run("through drift and a lost marker", func(t *testing.T) {
		t.Parallel()
		all, w := allSubjects(t)
		w.Init(all.ignoring())
		w.Apply()
		for _, s := range all {
			s.Fill(second)
		}
		w.WantEmptyPlan()
		for _, s := range all {
			s.SetMarker("")
		}
		wantCount(t, w.Fails("apply", "-auto-approve"), "in what ignore_changes covers", len(all))
		w.Write("main.tf", all.ignoring(adopt))
		w.Apply()
		all.stillHold(t, second, "the adoption")
		w.WantEmptyPlan()
	})
	t.Run("through a pause", func(t *testing.T) {
		t.Parallel()
		all, w := allSubjects(t)
		w.Init(all.ignoring())
		w.Apply()
		w.Write("main.tf", all.ignoring(paused))
		w.Apply()
		for _, s := range all {
			s.Fill(second)
		}
		w.WantEmptyPlan()
		w.Write("main.tf", all.ignoring())
		w.Apply()
		all.stillHold(t, second, "the pause")
	})
	t.Run("through an import and use", func(t *testing.T) {
		t.Parallel()
		all, w := allSubjects(t)
		for _, s := range all {
			s.Plant(second, "")
		}
		w.Init(all.ignoring(use), all.imports("test"))
		w.Apply()
		for _, s := range all {
			s.Fill(first)
		}
		w.Write("main.tf", all.ignoring(adopt))
		w.Apply()
		all.stillHold(t, first, "the adoption")
	})
}

func TestDriftDuringAPauseOutlastsAnUpdateAndIsFixedAfterIt(t *testing.T) {
	t.Parallel()
	s := subjectNamed("private_dns_record_set").stage(t)
	config := func(trigger int, extra ...string) string {
		return acctest.ResourceBlock("terraform_data", "choice", `input = "delete"`, fmt.Sprint("triggers_replace = ", trigger)) +
			s.resource(first, append(extra, "on_destroy = terraform_data.choice.output")...)
	}
	w := acctest.NewWorkspace(t, s.env)
	w.Init(config(1))
	w.Apply()
	w.Write("main.tf", config(1, paused))
	w.Apply()
	s.Fill(second)
	drifted := s.Inspect()
	// First on_destroy is unknown and comes out as before, and then an argument really changes.
	for _, text := range []string{config(2, paused), config(2, paused, adopt)} {
		w.Write("main.tf", text)
		w.Apply()
		w.WantEmptyPlan()
		w.Must("plan", "-refresh=false", "-detailed-exitcode")
		s.check(s.is(drifted))
	}
	w.Write("main.tf", config(2))
	w.Apply()
	stages{s}.stillHold(t, first, "the pause")
}

func TestWhatIsOnlyUsedOrEditedDuringAPauseKeepsItsConfiguredValues(t *testing.T) {
	t.Parallel()
	s := subjectNamed("private_dns_record_set").stage(t)
	holder := s.applied()
	holder.Apply(s.Arguments(second), paused).OK(t)
	user := s.direct()
	user.Apply(s.Arguments(second), use).OK(t)
	for extra, resource := range map[string]*acctest.Direct{paused: holder, use: user} {
		configured := resource.Attribute("records")
		resource.Apply(s.Arguments(second), extra).Did(t, acctest.NoOp)
		if got := resource.Attribute("records"); got != configured {
			t.Errorf("with %s, a refresh turned records from %q to %q", extra, configured, got)
		}
	}
}
