package dns_test

import (
	"net/http"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

const edited = "300 10.9.9.9"

func TestASavedPlanOverwritesNothingThatItDidNotShow(t *testing.T) {
	c := newCorp(t, marked("host0", ""))
	records := c.records(acctest.Owner)
	records.Apply(hosts(2).String(), adopt).Did(t, acctest.Create)
	plan := records.Plan(hosts(3).String())
	c.plant(sets{"host0/A": edited}, "")
	c.plant(sets{"host1/A": edited}, acctest.Owner+"."+records.Attribute("claim"))
	c.ResetRequests()
	acctest.WantText(t, records.ApplyPlan(t.Context(), plan).OK(t).Warnings, "left for the next apply", "host0/A", "host1/A")
	c.wrote("PUT A/host2")
	records.Apply(hosts(3).String()).Did(t, acctest.Update)
	c.has(hosts(3))
}

func TestAnUnlistedSetIsDeletedOnlyAsThePlanShowedIt(t *testing.T) {
	for name, before := range map[string]string{"in drift": "", "in record_sets": deleted} {
		t.Run(name, func(t *testing.T) {
			c := newCorp(t, marked("early", ""), marked("late", ""))
			records := c.records(acctest.Owner)
			records.Apply(hosts(1).String(), before).Did(t, acctest.Create)
			plan := records.Plan(hosts(1).String(), deleted)
			c.plant(sets{"early/A": edited}, "")
			c.Intercept(proxy.On(http.MethodDelete, "", proxy.First(1, proxy.Before(func(*proxy.Request) { c.plant(sets{"late/A": edited}, "") }))))
			records.ApplyPlan(t.Context(), plan).OK(t)
			c.has(hosts(1).with(sets{"early/A": edited, "late/A": edited}))
			records.Apply(hosts(1).String(), deleted).Did(t, acctest.Update)
			c.has(hosts(1))
		})
	}
}

func TestAnImportAdoptsOnlyWhatItsPlanSaw(t *testing.T) {
	c := newCorp(t, marked("host0", ""))
	records := c.records(acctest.Owner)
	records.Import(corpID).OK(t)
	plan := records.Plan(hosts(2).String())
	c.plant(sets{"host0/A": edited, "host1/A": edited}, "")
	acctest.WantText(t, records.ApplyPlan(t.Context(), plan).Errors, "host0/A", "host1/A", "plan again")
	c.wrote()
	records.Apply(hosts(2).String()).Did(t, acctest.Update)
	c.has(hosts(2))
}

func TestARecordSetThatAScriptHasRewrittenIsNamedAndCanBeLeftToIt(t *testing.T) {
	c := newCorp(t)
	records := c.records(acctest.Owner)
	records.Apply(hosts(2).String()).Did(t, acctest.Create)
	c.plant(sets{"host1/A": edited}, "")
	acctest.WantText(t, records.Plan(hosts(2).String()).Errors, "host1/A", "rewritten it without its marker", "take it out of the file")
	records.Apply(hosts(1).String()).Did(t, acctest.Update)
	acctest.WantText(t, records.Plan(hosts(1).String()).Warnings, "host1/A: not listed", "add it to the file")
	c.has(hosts(1).with(sets{"host1/A": edited}))
}
