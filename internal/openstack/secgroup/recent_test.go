package secgroup_test

import (
	"testing"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack/secgroup"
)

func TestOneReadServesAGroupAndItsSetsUntilAWrite(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	id, driver := p.CreateGroup("web"), secgroup.NewRuleSets(p.connection)
	rulesSeenBy := func(set string) int {
		t.Helper()
		found, err := driver.Observe(t.Context(), engine.Query[secgroup.RuleSetSpec]{Spec: secgroup.RuleSetSpec{GroupID: id, Name: set}, Shared: true})
		if err != nil {
			t.Fatal(err)
		}
		return len(found.Live.Rules)
	}
	p.ResetRequests()
	if _, err := driver.Groups().Observe(t.Context(), engine.Query[secgroup.GroupSpec]{ID: id, Shared: true}); err != nil {
		t.Fatal(err)
	}
	if a, b := rulesSeenBy("a"), rulesSeenBy("b"); a != 2 || b != 2 || len(p.Requests()) != 1 {
		t.Errorf("the sets saw %d and %d of 2 default rules, in the requests %v", a, b, p.Requests())
	}
	p.newSet(id).mustApply(tcp(22))
	if seen := rulesSeenBy("a"); seen != 1 {
		t.Errorf("after a write, a set saw %d rules, want 1", seen)
	}
}
