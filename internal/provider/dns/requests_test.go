package dns_test

import (
	"fmt"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

func hostsBlock(count int) string {
	return acctest.ResourceBlock(recordType, "host", fmt.Sprintf(`
		count   = %d
		zone_id = %s.corp.id
		name    = "host${count.index}"
		type    = "A"
		records = ["10.0.0.4"]`, count, zoneType))
}

func TestAZoneWithTwoHundredRecordSetsKeepsToItsRequestBudget(t *testing.T) {
	env, w := simulated(t)
	w.Init(corpBlock(""), linkBlock(hubNetwork), hostsBlock(200))
	for _, step := range []struct {
		command            []string
		budget, recordSets int
	}{
		{[]string{"apply", "-auto-approve"}, 230, 201},
		{[]string{"plan", "-detailed-exitcode"}, 12, 201},
		{[]string{"destroy", "-auto-approve"}, 240, 0},
	} {
		env.ResetRequests()
		w.Must(step.command...)
		requests := env.Requests()
		t.Logf("%s: %d requests", step.command[0], len(requests))
		if len(requests) > step.budget {
			t.Errorf("%s made %d requests, want at most %d: %v", step.command[0], len(requests), step.budget, requests)
		}
		if zone, _ := env.Azure.Sim.Zone(corpID); len(zone.RecordSets) != step.recordSets {
			t.Errorf("%s left %d record sets, want %d", step.command[0], len(zone.RecordSets), step.recordSets)
		}
	}
}
