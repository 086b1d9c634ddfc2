package securitygroup_test

import (
	"net/http"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

func (f fixture) fillTags() {
	f.neutron.Retag(f.id, nil, fillers(50-len(f.neutron.Group(f.id).Tags))...)
}

func TestASetWithNoRoomToHandOverARuleIsRefusedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	for name, ports := range map[string][]int{"destroy": nil, "update": {443}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			platform, b := f.platform(), f.team("b")
			platform.apply(t, 22, 80)
			b.apply(t, 22)
			saved := platform.planOrDestroy(ports)
			saved.OK(t)
			f.fillTags()
			before := f.neutron.Group(f.id).Revision
			refused := platform.planOrDestroy(ports)
			wantText(t, refused.Errors+refused.Warnings, "no room for the rule set's tags", "needs room for 51")
			wantText(t, platform.ApplyPlan(t.Context(), saved).Errors, "needs room for 51", "Remove some tags")
			if after := f.neutron.Group(f.id).Revision; after != before {
				t.Errorf("the group went from revision %d to %d, by %v", before, after, f.env.Writes())
			}

			f.neutron.Retag(f.id, []string{"filler0"})
			platform.ApplyPlan(t.Context(), platform.planOrDestroy(ports)).OK(t)
			b.Destroy().OK(t)
			f.wantPorts(t, ports...)
		})
	}
}

func TestASetKeepsItsMarksIfTheTagsFillUpAsItHandsOver(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	platform, b := f.platform(), f.team("b")
	platform.apply(t, 22)
	f.env.Intercept(proxy.On(http.MethodDelete, "security-group-rules", proxy.First(1, proxy.Before(func(*proxy.Request) {
		b.apply(t, 22)
		f.fillTags()
	}))))
	wantText(t, platform.Destroy().Errors, "Remove some tags")
	f.wantPorts(t, 22)
	f.neutron.Retag(f.id, []string{"filler"})
	platform.Destroy().Did(t, acctest.Delete)
	b.Destroy().OK(t)
	f.wantPorts(t)
	f.wantNoTags(t)
}

func TestAGroupNeedsASpareTagToBeDestroyed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	group := f.resource(groupType)
	group.Apply(`name = "app"`).OK(t)
	f.id = group.Attribute("id")
	f.fillTags()
	wantText(t, group.Destroy().Errors, "remove one of its 50 tags")
	f.neutron.Retag(f.id, []string{"filler0"})
	if group.Destroy().OK(t); len(f.neutron.GroupsNamed("app")) > 0 {
		t.Error("the group is still there")
	}
}
