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

// Nothing tells such a set from one that someone has made in its place.
func TestASetAdoptedWithoutAWriteIsTouchedOnlyAsThePlanShowedIt(t *testing.T) {
	theirs := sets{"host0/A": edited, "host1/A": edited}
	for name, write := range map[string]string{"before the apply": "", "before the PUT": http.MethodPut, "before the DELETE": http.MethodDelete} {
		t.Run(name, func(t *testing.T) {
			c := newCorp(t, marked("host0", ""), marked("host1", ""))
			records := c.records(acctest.Owner)
			records.Apply(hosts(2).String(), adopt).Did(t, acctest.Create)
			next := sets{"host0/A": "300 10.0.0.5"}
			plan := records.Plan(next.String())
			if write == "" {
				c.plant(theirs, "")
			} else {
				c.Intercept(proxy.On(write, "", proxy.First(1, proxy.Before(func(*proxy.Request) { c.plant(theirs, "") }))))
			}
			result := records.ApplyPlan(t.Context(), plan)
			c.has(theirs)
			switch write {
			case "":
				acctest.WantText(t, result.OK(t).Warnings, "left for the next apply", "host0/A", "host1/A")
				records.Apply(next.String()).Did(t, acctest.Update)
				c.has(next)
			case http.MethodPut:
				acctest.WantText(t, result.Errors, "host0/A is not marked as anyone's")
			}
		})
	}
}

func TestADestroyLeavesAnUnmarkedSetThatHasChangedSinceItsPlan(t *testing.T) {
	c := newCorp(t, marked("host0", ""), marked("host1", ""), marked("host2", ""))
	w := c.workspace(recordsBlock("all", hosts(3).String(), adopt))
	w.Apply()
	c.plant(sets{"host0/A": edited}, "")
	w.Must("plan", "-destroy", "-out=saved")
	c.plant(sets{"host1/A": edited}, "")
	acctest.WantText(t, w.Must("apply", "saved"), "Changed record sets are left in place", "host1/A")
	c.has(sets{"host1/A": edited})
	c.wantNoMark()
}

func TestAnUnpauseWritesAnUnmarkedSetOnlyAsItsPlanSawIt(t *testing.T) {
	theirs, next := sets{"host0/A": edited, "host1/A": edited}, sets{"host0/A": "300 10.0.0.5"}
	for name, since := range map[string]sets{"unchanged": nil, "changed": theirs} {
		t.Run(name, func(t *testing.T) {
			c := newCorp(t, marked("host0", ""), marked("host1", ""))
			records := c.records(acctest.Owner)
			records.Apply(hosts(2).String(), adopt).Did(t, acctest.Create)
			records.Apply(next.String(), "paused = true").Did(t, acctest.Update)
			plan := records.Plan(next.String())
			c.plant(since, "")
			if records.ApplyPlan(t.Context(), plan).OK(t); since != nil {
				c.has(theirs)
				records.Apply(next.String()).Did(t, acctest.Update)
			}
			c.has(next)
		})
	}
}
