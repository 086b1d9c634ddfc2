package securitygroup_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

// lag makes reads trail the writes that follow.
func (f fixture) lag() {
	f.env.Intercept(proxy.LaggingReads(f.env.OpenStack.Cloud.NetworkURL, 3*time.Second))
}

// killAfter applies a plan as far as a request, so that it cannot wait for reads to show that. It saves no state.
func (f fixture) killAfter(m team, plan acctest.Plan, method, path string) {
	f.t.Helper()
	before := *m.Direct
	ctx, kill := context.WithCancel(f.t.Context())
	defer kill()
	defer f.env.Intercept(proxy.On(method, path, proxy.After(func(*proxy.Request, *proxy.Response) { kill() })))()
	if outcome := m.ApplyPlan(ctx, plan); ctx.Err() == nil {
		f.t.Fatalf("the run made no %s of %s, and said %q", method, path, outcome.Errors)
	}
	*m.Direct = before
}

// firstTeams are the two kinds of set that can let go of a rule that another lists.
var firstTeams = map[string]func(fixture) team{
	"named":     func(f fixture) team { return f.team("a") },
	"exclusive": fixture.platform,
}

func forEachKind(t *testing.T, test func(t *testing.T, f fixture, a team)) {
	t.Helper()
	for kind, first := range firstTeams {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			test(t, f, first(f))
		})
	}
}

func TestTwoDestroysCloseASharedPortWhileReadsLag(t *testing.T) {
	t.Parallel()
	forEachKind(t, func(t *testing.T, f fixture, a team) {
		b := f.team("b")
		a.apply(t, 22)
		b.apply(t, 22)
		f.lag()
		a.Destroy().OK(t)
		f.wantPorts(t, 22)
		b.Destroy().OK(t)
		f.wantPorts(t)
		f.wantNoTags(t)
	})
}

func TestARuleThatATeamHasJustListedIsNotDeletedWhileReadsLag(t *testing.T) {
	t.Parallel()
	forEachKind(t, func(t *testing.T, f fixture, a team) {
		b := f.team("b")
		a.apply(t, 22)
		b.apply(t)
		f.lag()
		drop := a.plan()
		f.env.ResetRequests()
		f.killAfter(b, b.plan(22), http.MethodPut, "reconcile_rules_held:b")
		a.ApplyPlan(t.Context(), drop).OK(t)
		if f.wantPorts(t, 22); len(f.ruleWrites()) > 0 {
			t.Errorf("the rule was written: %v", f.ruleWrites())
		}
		b.apply(t, 22)
		b.Destroy().OK(t)
		f.wantPorts(t)
	})
}

func TestASetThatSeemsAloneLeavesANewTeamsRuleWhileReadsLag(t *testing.T) {
	t.Parallel()
	forEachKind(t, func(t *testing.T, f fixture, a team) {
		a.apply(t, 22)
		// The team reads from a replica that is up to date, and the first set from one that is not.
		replica := proxy.LaggingReads(f.env.OpenStack.Cloud.NetworkURL, time.Hour)
		f.env.Intercept(proxy.When((*proxy.Request).IsWrite, replica))
		f.team("b").apply(t, 22)
		f.env.Intercept(proxy.On(http.MethodGet, "", replica))
		f.env.ResetRequests()
		a.Destroy().OK(t)
		if f.wantPorts(t, 22); len(f.ruleWrites()) > 0 {
			t.Errorf("the rule was written: %v", f.ruleWrites())
		}
	})
}

func TestAReadThatLacksTheNewRuleDoesNotDecideOnTheOldOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a := f.platform()
	a.apply(t, 22)
	replica := proxy.LaggingReads(f.env.OpenStack.Cloud.NetworkURL, time.Hour)
	f.env.Intercept(proxy.When((*proxy.Request).IsWrite, replica))
	f.team("b").apply(t, 22)
	// The replica catches up at the first write that is no create.
	catchUp := f.env.Intercept(proxy.On(http.MethodGet, "", replica))
	noCreate := func(r *proxy.Request) bool { return r.IsWrite() && r.Method != http.MethodPost }
	f.env.Intercept(proxy.When(noCreate, proxy.At(1, proxy.Before(func(*proxy.Request) { catchUp() }))))
	f.env.ResetRequests()
	a.apply(t, 80)
	if f.wantPorts(t, 22, 80); len(f.ruleWrites()) != 1 {
		t.Errorf("want only the new rule written: %v", f.ruleWrites())
	}
}

func TestADestroyDeletesARuleThatReadsDoNotShowYet(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a := f.team("a")
	a.apply(t, 22)
	f.lag()
	f.killAfter(a, a.plan(22, 80), http.MethodPost, "security-group-rules")
	a.Destroy().OK(t)
	f.wantPorts(t)
	f.wantNoTags(t)
}

func TestAGroupIsNotDeletedFromUnderWhatReadsDoNotShowYet(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		write   func(f fixture, groupID string)
		refusal string
	}{
		"another owner's set": {func(f fixture, groupID string) {
			f.id = groupID
			b := f.team("b")
			f.killAfter(b, b.plan(22), http.MethodPut, "reconcile_rules_unfinished")
		}, `is owned by "b"`},
		"another owner's rule that refers to it": {func(f fixture, groupID string) {
			b := f.team("b")
			f.killAfter(b, b.Plan(lines(f.id, "ingress tcp 22 from group "+groupID), b.arguments), http.MethodPost, "security-group-rules")
		}, "refer to it"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			group := f.resource(groupType)
			group.Apply(`name = "app"`).OK(t)
			id, destroy := group.Attribute("id"), group.PlanDestroy()
			f.lag()
			c.write(f, id)
			wantText(t, group.ApplyPlan(t.Context(), destroy).Errors, c.refusal)
			if len(f.neutron.GroupsNamed("app")) != 1 {
				t.Error("the group was deleted")
			}
		})
	}
}

func TestASetComesBackWhileReadsStillShowItsOldSelf(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a := f.team("a")
	a.apply(t, 22)
	f.lag()
	a.Destroy().OK(t)
	a.arguments += "\nif_exists = \"adopt\""
	a.apply(t, 22, 80)
	f.wantPorts(t, 22, 80)
	a.plan(22, 80).Did(t, acctest.NoOp)
	a.Destroy().OK(t)
	f.wantPorts(t)
	f.wantNoTags(t)
}

func TestACreateThatIsInterruptedWhileReadsLagIsInState(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a := f.team("a")
	plan := a.plan(22)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	remove := f.env.Intercept(proxy.On(http.MethodPut, "reconcile_rules_unfinished", func(_ *proxy.Request, next proxy.Next) *proxy.Response {
		next()
		interrupt()
		return nil
	}))
	stopLag := f.env.Intercept(proxy.LaggingReads(f.env.OpenStack.Cloud.NetworkURL, time.Minute))
	wantText(t, a.ApplyPlan(ctx, plan).Warnings, "It is in state")
	remove()
	stopLag()
	a.Destroy().OK(t)
	f.wantNoTags(t)
}
