package dns_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

func TestAnEditInALargeZoneReadsOnlyThoseRecordSets(t *testing.T) {
	c := newCorp(t, marked("portal", ""))
	c.plant(hosts(4000), "")
	records, want := c.records(acctest.Owner), hosts(4000).with(sets{"host0/A": edited})
	records.Apply(hosts(4000).String(), adopt).Did(t, acctest.Create)
	plan := records.Plan(want.String(), adopt)
	c.ResetRequests()
	records.ApplyPlan(t.Context(), plan).OK(t)
	var got []string
	for _, request := range c.Requests() {
		if name, ok := strings.CutPrefix(request.Path, corpID); ok {
			got = append(got, request.Method+" "+name)
		}
	}
	// The zone's size says that a list would not pay. host0 has no marker, so the TXT sets say whether external-dns has claimed it.
	if slices.Sort(got); !slices.Equal(got, []string{"GET ", "GET /A/host0", "GET /SOA/@", "GET /TXT", "PUT /A/host0"}) {
		t.Errorf("the apply made the requests %q", got)
	}
	acctest.WantText(t, records.Apply(want.String(), adopt).Did(t, acctest.NoOp).Warnings, "portal/A")
	c.has(want.with(sets{"portal/A": "300 10.0.0.4"}))
}

func TestAPlanWithoutARefreshKnowsOfAFailedEditAndOfARefusal(t *testing.T) {
	c := newCorp(t)
	before, after := recordsBlock("all", hosts(2).String()), recordsBlock("all", sets{"host0/A": edited, "host1/A": edited}.String())
	w := c.workspace(before)
	w.Apply()
	remove := c.Intercept(proxy.On(http.MethodPut, "/A/host1", proxy.Status(http.StatusForbidden)))
	w.Write("main.tf", after)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), "host1")
	remove()
	w.Write("main.tf", before)
	acctest.WantText(t, w.Must("plan", "-refresh=false"), "1 to change")
	w.Apply()
	c.has(hosts(2))

	c.plant(hosts(1), "team-b.k3v7q2m4xa")
	w.Write("main.tf", after)
	acctest.WantText(t, w.Fails("plan", "-refresh=false"), "host0/A", "team-b")
}

func TestAnEditLeavesWhatHasChangedHandsSinceItsPlan(t *testing.T) {
	for name, meddle := range map[string]func(corp, *acctest.Direct){
		"the record set": func(c corp, _ *acctest.Direct) { c.plant(hosts(1), "team-b.k3v7q2m4xa") },
		"the collection": func(c corp, records *acctest.Direct) {
			other := c.records(acctest.Owner)
			other.Import(records.Attribute("id")).OK(c.t)
			other.Apply(hosts(2).String()).Did(c.t, acctest.Update)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCorp(t)
			records := c.records(acctest.Owner)
			records.Apply(hosts(2).String()).Did(t, acctest.Create)
			plan := records.Plan(hosts(2).with(sets{"host0/A": edited, "host1/A": edited}).String())
			meddle(c, records)
			c.ResetRequests()
			acctest.WantText(t, records.ApplyPlan(t.Context(), plan).Errors, "corp.internal")
			c.wrote()
		})
	}
}
