package dns_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

func (c corp) remove(names ...string) {
	c.t.Helper()
	for _, name := range names {
		_, err := c.Azure.Clients.NewRecordSetsClient().Delete(c.t.Context(), azuresim.ResourceGroup, "corp.internal", armprivatedns.RecordTypeA, name, nil)
		check(c.t, err)
	}
}

func TestACreateShowsWhatItOverwritesAndStopsAtAnythingElse(t *testing.T) {
	c := newCorp(t)
	c.plant(sets{"host0/A": edited}, "")
	records := c.records(acctest.Owner)
	plan := records.Plan(hosts(2).String(), adopt)
	if got, want := plan.Overwrites(), "host0/A: is 300 10.9.9.9, want 300 10.0.0.4"; got != want {
		t.Errorf("overwrites is %q, want %q", got, want)
	}
	c.plant(sets{"host1/A": edited}, "")
	acctest.WantText(t, records.ApplyPlan(t.Context(), plan).Errors, "inconsistent final plan", "host1/A")
	c.wrote()
	records.Apply(hosts(2).String(), adopt).Did(t, acctest.Create)
	c.has(hosts(2))
}

func TestAResumeShowsWhatItOverwritesAndDeletes(t *testing.T) {
	c := newCorp(t)
	// This one's state is lost.
	c.records(acctest.Owner).Apply(hosts(3).String()).Did(t, acctest.Create)
	records, next := c.records(acctest.Owner), sets{"host0/A": edited, "host1/CNAME": "300 a.example"}
	acctest.WantText(t, records.Plan(next.String()).Errors, "RECONCILE_RESUME")
	records.Resume = true
	plan := records.Plan(next.String())
	if got, want := plan.Overwrites(), "host0/A: is 300 10.0.0.4, want 300 10.9.9.9\nhost1/A: is 300 10.0.0.4, want none"; got != want {
		t.Errorf("overwrites is %q, want %q", got, want)
	}
	acctest.WantText(t, records.ApplyPlan(t.Context(), plan).OK(t).Warnings, "left for the next apply", "host2/A")
	c.has(next.with(sets{"host2/A": "300 10.0.0.4"}))
	records.Apply(next.String()).Did(t, acctest.Update)
	c.has(next)
}

func TestALineThatAnUpdateAdoptsShowsWhatItOverwrites(t *testing.T) {
	c := newCorp(t)
	const keep = `unlisted = "keep"`
	w := c.workspace(recordsBlock("all", hosts(1).String(), adopt, keep))
	w.Apply()
	w.Write("main.tf", recordsBlock("all", hosts(2).String(), adopt, keep))
	w.Must("plan", "-out=saved")
	c.plant(sets{"host1/A": edited}, "")
	c.ResetRequests()
	acctest.WantText(t, w.Fails("apply", "saved"), "inconsistent final plan")
	c.wrote()
	acctest.WantText(t, w.Apply(), `+ "host1/A: is 300 10.9.9.9, want 300 10.0.0.4"`)
	c.has(hosts(2))
}

func TestASavedPlanPutsBackNoRecordSetThatWasDeletedSince(t *testing.T) {
	c := newCorp(t)
	records := c.records(acctest.Owner)
	records.Apply(hosts(2).String()).Did(t, acctest.Create)
	plan := records.Plan(hosts(3).String())
	c.remove("host1")
	c.ResetRequests()
	acctest.WantText(t, records.ApplyPlan(t.Context(), plan).Errors, "host1/A", "deleted after the plan")
	c.wrote()
	records.Apply(hosts(3).String()).Did(t, acctest.Update)
	c.has(hosts(3))
}

func lateAddress(round int) string {
	return fmt.Sprintf("resource \"terraform_data\" \"late\" {\ninput = \"10.0.0.4\"\ntriggers_replace = %d\n}", round)
}

func TestUnknownTextOrKeysFailAPlanThatCouldDeleteOrOverwrite(t *testing.T) {
	c := newCorp(t)
	zone := fmt.Sprintf("zone_id = %q", corpID)
	const text = `zone_file = "host0 300 A ${terraform_data.late.output}\n"`
	w := c.workspace(lateAddress(1), recordsBlock("all", zone, text, adopt))
	acctest.WantText(t, w.Fails("plan"), "not known until apply", "-target")
	w.Write("main.tf", lateAddress(1), recordsBlock("all", zone, text))
	w.Apply()
	c.has(hosts(1))

	for _, unknown := range []string{text, `record_sets = { "host${length(terraform_data.late.output) - 8}/A" = "300 10.0.0.4" }`} {
		w.Write("main.tf", lateAddress(2), recordsBlock("all", zone, unknown))
		acctest.WantText(t, w.Fails("plan"), "not known until apply", "-target")
	}
	w.Must("apply", "-auto-approve", "-target=terraform_data.late")
	w.WantEmptyPlan()
}

func TestAnUnknownValueOverwritesNothingUnseenAndHidesNoDelete(t *testing.T) {
	c := newCorp(t)
	c.plant(sets{"host0/A": edited}, "")
	file := func(round int, more string, lines ...string) []string {
		return []string{lateAddress(round), recordsBlock("all", append(lines, fmt.Sprintf("zone_id = %q", corpID), adopt,
			`record_sets = { "host0/A" = "300 ${terraform_data.late.output}", `+more+" }")...)}
	}
	const second = `"host1/A" = "300 10.0.0.4"`
	w := c.workspace(file(1, second)...)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), "An adoption stops if it would overwrite", "inconsistent final plan")
	c.wrote()
	w.Apply()
	c.has(hosts(2))

	w.Write("main.tf", file(2, "", "max_deletes = 0")...)
	acctest.WantText(t, w.Fails("plan"), "Too many record sets would be deleted")
	w.Write("main.tf", file(2, "")...)
	acctest.WantText(t, w.Apply(), `- "host1/A"`)
	c.has(hosts(1))
}

func TestAMistypedZoneFailsThePlan(t *testing.T) {
	c := newCorp(t)
	records := c.records(acctest.Owner)
	records.Apply(hosts(2).String()).Did(t, acctest.Create)
	acctest.WantText(t, records.Apply(strings.Replace(hosts(2).String(), "corp.internal", "crop.internal", 1)).Errors, "does not exist", "Correct zone_id")
	c.has(hosts(2))
}

func TestMaxDeletesHoldsForAReplacement(t *testing.T) {
	c := newCorp(t)
	const address = recordsType + ".all"
	w := c.workspace(recordsBlock("all", hosts(2).String(), "max_deletes = 0"))
	w.Apply()
	c.ResetRequests()
	acctest.WantText(t, w.Fails("apply", "-auto-approve", "-replace="+address), "deletes 2 record sets", "max_deletes = 2")
	w.Must("taint", address)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), "deletes 2 record sets", "untaint")
	c.wrote()
	w.Write("main.tf", recordsBlock("all", hosts(2).String(), "max_deletes = 2"))
	acctest.WantText(t, w.Apply(), "1 added, 0 changed, 1 destroyed")
	c.has(hosts(2))
}

func TestAReplacementIsRefusedBeforeItsDestroyIfANewLineIsAnothers(t *testing.T) {
	c := newCorp(t, marked("host2", "team-b.abc"))
	w := c.workspace(recordsBlock("all", hosts(2).String()))
	w.Apply()
	c.ResetRequests()
	w.Must("taint", recordsType+".all")
	w.Write("main.tf", recordsBlock("all", hosts(3).String()))
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), `host2/A in corp.internal is owned by "team-b"`)
	c.wrote()
}

func TestAReplacementThatKeepsItsRecordSetsWritesOnlyWhatDiffers(t *testing.T) {
	c := newCorp(t)
	const keep = `on_destroy = "keep"`
	c.plant(many, "")
	w := c.workspace(recordsBlock("all", many.String(), keep, adopt))
	w.Apply()
	c.ResetRequests()
	next := many.with(sets{"host0/A": edited})
	w.Write("main.tf", recordsBlock("all", next.String(), keep))
	w.Must("apply", "-auto-approve", "-replace="+recordsType+".all")
	c.wrote("PUT SOA/@", "PUT A/host0")
	w.WantEmptyPlan()
}

func TestAnInterruptedCreateFinishesUnderIgnoreChanges(t *testing.T) {
	for ignored, argument := range map[string]string{
		"zone_file":   fmt.Sprintf("zone_id = %q\nzone_file = \"$GENERATE 0-19 host$ 300 A 10.0.0.4\"", corpID),
		"record_sets": hosts(20).String(),
	} {
		t.Run(ignored, func(t *testing.T) {
			c := newCorp(t)
			w := c.workspace(recordsBlock("all", argument, "lifecycle {\nignore_changes = ["+ignored+"]\n}"))
			reached, arrive := context.WithCancel(t.Context())
			defer arrive()
			remove := c.Intercept(proxy.On(http.MethodPut, "/host1", func(req *proxy.Request, next proxy.Next) *proxy.Response {
				arrive()
				return proxy.Hang(req, next)
			}))
			apply := w.Command("apply", "-auto-approve")
			check(t, apply.Start())
			defer context.AfterFunc(reached, func() { _ = apply.Process.Signal(os.Interrupt) })()
			if err := apply.Wait(); reached.Err() == nil {
				t.Fatalf("the apply ended before its second write: %v", err)
			}
			remove()
			w.Must("apply", "-auto-approve", "-refresh-only")
			acctest.WantText(t, w.Apply(), "0 added, 1 changed")
			c.has(hosts(20))
			w.WantEmptyPlan()
		})
	}
}

func TestARecordSetThatHasOnlyLostItsMarkerIsDeletedWhenItLeavesTheFile(t *testing.T) {
	c := newCorp(t)
	records := c.records(acctest.Owner)
	records.Apply(hosts(2).String()).Did(t, acctest.Create)
	c.plant(hosts(2), "")
	records.Apply(hosts(1).String()).Did(t, acctest.Update)
	c.has(hosts(1))
	c.plant(hosts(1), "")
	records.Destroy().Did(t, acctest.Delete)
	c.has(sets{})
}

func TestARenameWithoutMovedFailsThePlanInAnyOrder(t *testing.T) {
	c := newCorp(t)
	w := c.workspace(recordsBlock("m", hosts(2).String()))
	w.Apply()
	c.ResetRequests()
	for _, name := range []string{"a", "z"} {
		for _, parallelism := range []string{"1", "10"} {
			w.Write("main.tf", recordsBlock(name, hosts(2).String()))
			acctest.WantText(t, w.Fails("apply", "-auto-approve", "-parallelism="+parallelism), "moved block")
		}
	}
	w.Write("main.tf", recordsBlock("z", hosts(2).String()), fmt.Sprintf("moved {\nfrom = %[1]s.m\nto = %[1]s.z\n}", recordsType))
	w.Apply()
	c.wrote()
}
