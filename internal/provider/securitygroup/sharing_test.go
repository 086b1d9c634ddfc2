package securitygroup_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/soak"
)

// team is a rule set on the fixture's group, in the state of an owner of the same name.
type team struct {
	*acctest.Direct
	owner, id, arguments string
}

func (f fixture) team(name string, more ...string) team {
	return team{acctest.NewDirect(f.t, acctest.SettingsFor(f.env, name), rulesType), name, f.id, strings.Join(append(more, named(name)), "\n")}
}

// platform is the group's exclusive set.
func (f fixture) platform() team {
	platform := f.team("platform")
	platform.arguments = exclusive
	return platform
}

func (m team) plan(ports ...int) acctest.Plan {
	texts := make([]string, len(ports))
	for i, number := range ports {
		texts[i] = port(number)
	}
	return m.Plan(lines(m.id, texts...), m.arguments)
}

func (m team) apply(t *testing.T, ports ...int) acctest.Outcome {
	t.Helper()
	return m.ApplyPlan(t.Context(), m.plan(ports...)).OK(t)
}

func (f fixture) ports() []int {
	var ports []int
	for _, rule := range f.neutron.Group(f.id).Rules {
		if rule.Min != nil {
			ports = append(ports, *rule.Min)
		}
	}
	slices.Sort(ports)
	return ports
}

// wantPorts passes over the default rules.
func (f fixture) wantPorts(t *testing.T, want ...int) {
	t.Helper()
	if got := f.ports(); !slices.Equal(got, want) {
		t.Fatalf("the group has rules for ports %v, want %v; its tags are %q", got, want, f.neutron.Group(f.id).Tags)
	}
}

func (f fixture) wantNoTags(t *testing.T) {
	t.Helper()
	if tags := f.neutron.Group(f.id).Tags; len(tags) > 0 {
		t.Errorf("the group is left with %q", tags)
	}
}

func TestARuleGoesWithTheLastTeamThatHoldsIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.neutron.Retag(f.id, nil, "reconcile_owner=network.abc")
	f.neutron.AddRules(f.id, acctest.TCP(25, "10.0.0.0/8"))
	a, b := f.team("a"), f.team("b")
	a.apply(t, 22, 25, 80)
	b.apply(t, 22, 25, 443)
	a.plan(22, 25, 80).Did(t, acctest.NoOp)
	wantText(t, a.apply(t, 80).Warnings, "stay in the group", port(22), port(25))
	f.wantPorts(t, 22, 25, 80, 443)
	b.Destroy().OK(t)
	f.wantPorts(t, 25, 80)
	a.Destroy().OK(t)
	f.wantPorts(t, 25)
	f.neutron.Retag(f.id, []string{"reconcile_owner="})
	f.wantNoTags(t)
}

func TestASecondUnnamedSetIsToldToTakeAName(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a, b := f.team("a"), f.team("b")
	a.arguments = "exclusive = false"
	a.apply(t, 22)
	refused := b.Apply(lines(f.id, port(80)), "exclusive = false")
	wantText(t, refused.Errors+refused.Warnings, "belongs to another owner", "give this set a name")
	b.apply(t, 80)
	f.wantPorts(t, 22, 80)
}

func TestARuleThatWasThereIsSharedUntilItIsAdopted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.neutron.AddRules(f.id, acctest.TCP(22, "10.0.0.0/8"))
	a := f.platform()
	a.arguments = "exclusive = false"
	a.apply(t, 22, 80)
	wantText(t, a.Attribute("existing_rules"), port(22)+`":tftypes.String<"shared">`)
	a.Destroy().OK(t)
	f.wantPorts(t, 22)

	a.apply(t, 22)
	a.arguments += "\nif_exists = \"adopt\""
	a.apply(t, 22)
	a.plan(22).Did(t, acctest.NoOp)
	a.Destroy().OK(t)
	f.wantPorts(t)
	f.wantNoTags(t)
}

func TestAnExclusiveSetDeletesOnlyWhatNoSetHolds(t *testing.T) {
	t.Parallel()
	for _, arguments := range []string{exclusive, named("platform") + "\n" + exclusive} {
		f := newFixture(t)
		platform, a := f.platform(), f.team("a")
		platform.arguments = arguments
		a.apply(t, 80, 9100)
		platform.apply(t, 22, 80)
		a.apply(t, 22, 80, 9100)
		platform.plan(22, 80).Did(t, acctest.NoOp)
		f.neutron.AddRules(f.id, acctest.TCP(23, ""))
		platform.apply(t, 22, 80)
		wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 22 22 10.0.0.0/8", "ingress IPv4 tcp 80 80 10.0.0.0/8", "ingress IPv4 tcp 9100 9100 10.0.0.0/8")

		// Each lets go of the rule that it made, and the other still holds.
		a.apply(t, 22, 9100)
		platform.apply(t, 80)
		f.wantPorts(t, 22, 80, 9100)
		platform.Destroy().OK(t)
		f.wantPorts(t, 22, 9100)
		a.plan(22, 9100).Did(t, acctest.NoOp)
		a.Destroy().OK(t)
		f.wantPorts(t)
		f.wantNoTags(t)
	}
}

func (m team) planOrDestroy(ports []int) acctest.Plan {
	if ports == nil {
		return m.PlanDestroy()
	}
	return m.plan(ports...)
}

// killAt applies a plan as far as its nth write, and saves no state. It reports whether there was such a write.
func (f fixture) killAt(n int, m team, plan acctest.Plan) bool {
	before := *m.Direct
	ctx, kill := context.WithCancel(f.t.Context())
	defer kill()
	defer f.env.Intercept(proxy.When((*proxy.Request).IsWrite, proxy.At(n, proxy.After(func(*proxy.Request, *proxy.Response) { kill() }))))()
	if outcome := m.ApplyPlan(ctx, plan); ctx.Err() == nil {
		outcome.OK(f.t)
		return false
	}
	*m.Direct = before
	return true
}

// The group has a rule that was added by hand, for port 25, and another team's, for 443.
func TestASetOnASharedGroupRecoversFromAKillAtEveryWrite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		arguments string
		// A configuration that is nil has no set.
		before, killed, next []int
	}{
		"a create is edited":                   {named("a"), nil, []int{22, 25, 443}, []int{80}},
		"an update is reverted":                {named("a"), []int{80, 443}, []int{22, 25}, []int{80, 443}},
		"an update is destroyed":               {named("a"), []int{80, 443}, []int{22, 25}, nil},
		"a destroy is repeated":                {named("a"), []int{22, 25, 443}, nil, nil},
		"a destroy is reverted":                {named("a"), []int{22, 25, 443}, nil, []int{22, 25, 443}},
		"an unnamed set's update is reverted":  {"exclusive = false", []int{80, 443}, []int{22, 25}, []int{80, 443}},
		"an unnamed set's destroy is reverted": {"exclusive = false", []int{22, 25, 443}, nil, []int{22, 25, 443}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.neutron.AddRules(f.id, acctest.TCP(25, "10.0.0.0/8"))
			b := f.team("b")
			b.apply(t, 443)
			tags := slices.Sorted(slices.Values(f.neutron.Group(f.id).Tags))
			skipped, step := soak.Stride(len(name), 3)
			for n, cut := skipped+1, true; cut; n += step {
				a := f.team("a")
				a.arguments = c.arguments
				if c.before != nil {
					a.apply(t, c.before...)
				}
				if cut = f.killAt(n, a, a.planOrDestroy(c.killed)); !cut && n == skipped+1 {
					t.Fatal("the run made no write")
				}
				if c.before == nil {
					// After the last write, only the user can tell the set from another state's.
					a.arguments += "\nif_exists = \"adopt\""
				}
				if c.next != nil {
					a.apply(t, c.next...)
					f.wantPorts(t, slices.Compact(slices.Sorted(slices.Values(append([]int{25, 443}, c.next...))))...)
					a.plan(c.next...).Did(t, acctest.NoOp)
				}
				if a.InState() {
					a.Destroy().OK(t)
				}
				f.wantPorts(t, 25, 443)
				if left := slices.Sorted(slices.Values(f.neutron.Group(f.id).Tags)); !slices.Equal(left, tags) {
					t.Fatalf("after a kill at write %d, the tags are %q, want %q", n, left, tags)
				}
			}
			b.plan(443).Did(t, acctest.NoOp)
		})
	}
}

func TestAnExclusiveSetComesBackAfterADestroyWhoseStateWasLost(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	platform := f.platform()
	platform.apply(t, 22)
	before := *platform.Direct
	platform.Destroy().OK(t)
	*platform.Direct = before
	wantText(t, platform.apply(t, 22, 80).Warnings, "has lost its marker and will get it back")
	f.wantPorts(t, 22, 80)
}

func TestALostStateComesBackByImportOrAdoption(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.neutron.AddRules(f.id, acctest.TCP(25, "10.0.0.0/8"), acctest.TCP(26, "10.0.0.0/8"))
	f.team("a").apply(t, 22, 25, 80)

	imported := f.team("a")
	imported.Import(f.id + "/a").OK(t)
	wantText(t, imported.apply(t, 22, 25).Warnings, "Adopting a rule set will delete rules", port(80))
	f.wantPorts(t, 22, 25, 26)

	adopted := f.team("a", `if_exists = "adopt"`)
	adopted.apply(t, 443)
	f.wantPorts(t, 25, 26, 443)
	adopted.Destroy().OK(t)
	f.wantPorts(t, 25, 26)
	f.wantNoTags(t)
}

func TestTheInventoryFindsANamedSetOnAnothersGroup(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.neutron.Retag(f.id, nil, "reconcile_owner=network.abc")
	f.team("a").apply(t, 22)
	f.team("b").apply(t, 22)
	w := acctest.NewWorkspace(t, f.env)
	w.Init(fmt.Sprintf("data \"reconcile_inventory\" \"a\" {\nowner = \"a\"\nknown_ids = [%q]\n}", f.id),
		`output "orphans" { value = join(", ", [for o in data.reconcile_inventory.a.orphans : "${o.type} ${o.id}"]) }`)
	wantText(t, w.Must("plan"), `orphans = "`+rulesType+" "+f.id+`/a"`)
}

func TestASetWhoseTagsAreStrippedStillKnowsItsRules(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.neutron.AddRules(f.id, acctest.TCP(25, "10.0.0.0/8"))
	a := f.team("a")
	a.apply(t, 22, 25)
	f.neutron.Retag(f.id, []string{""})
	a.apply(t, 22, 25)
	f.allowDeletes()
	a.Destroy().OK(t)
	f.wantPorts(t, 25)
}

func TestARuleThatTwoSetsFoundOutlivesADestroyThatIsKilledAtAnyWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.neutron.AddRules(f.id, acctest.TCP(25, "10.0.0.0/8"))
	_, step := soak.Stride(0, 2)
	for n, cut := 1, true; cut; n += step {
		a, b := f.team("a"), f.team("b")
		b.apply(t, 25)
		a.apply(t, 22)
		a.apply(t, 22, 25)
		if cut = f.killAt(n, a, a.PlanDestroy()); cut {
			a.Destroy().OK(t)
		}
		b.Destroy().OK(t)
		f.wantPorts(t, 25)
		f.wantNoTags(t)
	}
}

func TestACopiedModuleAddsNoRuleToAFinishedSet(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.platform().apply(t, 443)
	f.team("a").apply(t, 80)
	f.env.ResetRequests()
	var copies sync.WaitGroup
	for copied, ports := range map[team][]int{f.platform(): {22, 443}, f.team("a"): {22, 80}} {
		copies.Go(func() { wantText(t, copied.ApplyPlan(t.Context(), copied.plan(ports...)).Errors, "already exists") })
	}
	if copies.Wait(); len(f.env.Writes()) > 0 {
		t.Errorf("the copies wrote %v", f.env.Writes())
	}
}

// release turns a set into one as the first release wrote it, with no record of its rules.
func (f fixture) release() {
	f.neutron.Retag(f.id, []string{"reconcile_rules_held=", "reconcile_rules_recorded"})
}

func TestASetOfTheFirstReleaseKeepsTheRulesThatItsStateDeclares(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	old, strictly := f.platform(), f.team("b")
	old.arguments, strictly.arguments = "exclusive = false", named("b")+"\n"+exclusive
	old.apply(t, 22, 80)
	f.release()
	old.plan(22, 80).Did(t, acctest.NoOp)
	wantText(t, strictly.apply(t, 80).Warnings, "cannot tell which rules are nobody's")
	strictly.Destroy().OK(t)
	f.wantPorts(t, 22, 80)

	// With no room for a record it goes on without one, and writes one once there is.
	f.neutron.Retag(f.id, nil, fillers(47)...)
	old.apply(t, 22, 443)
	f.wantPorts(t, 22, 443)
	f.neutron.Retag(f.id, []string{"filler"})
	old.apply(t, 443)
	strictly.arguments += "\nif_exists = \"adopt\""
	strictly.apply(t, 8080)
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 443 443 10.0.0.0/8", "ingress IPv4 tcp 8080 8080 10.0.0.0/8")
	old.Destroy().OK(t)
	f.wantPorts(t, 8080)
}

func fillers(count int) []string {
	tags := make([]string, count)
	for i := range tags {
		tags[i] = fmt.Sprint("filler", i)
	}
	return tags
}

func TestASetThatItsGroupsTagsCannotHoldIsRefusedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	ports := make([]int, 1176)
	for i := range ports {
		ports[i] = i + 1
	}
	a := f.team("a")
	wantText(t, a.plan(ports...).Errors, "needs room for 51, and Neutron allows 50")
	a.plan(ports[:1175]...).OK(t)

	f.neutron.Retag(f.id, nil, fillers(49)...)
	platform := f.platform()
	wantText(t, platform.ApplyPlan(t.Context(), platform.plan(22)).Errors, "has 49 tags", "Remove some tags")
	if writes := f.env.Writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
	f.neutron.Retag(f.id, []string{"filler48"})
	platform.apply(t, 22)
}

func TestARuleThatATeamTakesHoldOfAsItIsDeletedIsPutBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a, b := f.team("a"), f.team("b")
	a.apply(t, 22)
	f.env.Intercept(proxy.On(http.MethodDelete, "security-group-rules", proxy.First(1, proxy.Before(func(*proxy.Request) { b.apply(t, 22) }))))
	a.Destroy().OK(t)
	f.wantPorts(t, 22)
	b.Destroy().OK(t)
	f.wantPorts(t)
}

func TestARuleThatTwoTeamsLetGoOfAtOnceIsDeleted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a, b := f.team("a"), f.team("b")
	a.apply(t, 22)
	b.apply(t, 22)
	f.env.Intercept(proxy.On(http.MethodDelete, "reconcile_rules_held:a", proxy.First(1, proxy.Before(func(*proxy.Request) { b.Destroy().OK(t) }))))
	a.Destroy().OK(t)
	f.wantPorts(t)
	f.wantNoTags(t)
}

func TestARuleThatIsLeftToATeamAsItLetsGoIsDeleted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	platform, a := f.platform(), f.team("a")
	platform.apply(t, 22)
	a.apply(t, 22)
	f.env.Intercept(proxy.On(http.MethodPut, "reconcile_rules_heir:a", proxy.First(1, proxy.Before(func(*proxy.Request) { a.apply(t) }))))
	platform.apply(t)
	f.wantPorts(t)
	a.plan().Did(t, acctest.NoOp)
}

func TestARuleThatIsLeftToATeamDuringItsDestroyIsDeleted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	platform, a := f.platform(), f.team("a")
	platform.apply(t, 22)
	a.apply(t, 22)
	f.env.Intercept(proxy.On(http.MethodDelete, "reconcile_rules_held:a", proxy.First(1, proxy.Before(func(*proxy.Request) { platform.Destroy().OK(t) }))))
	a.Destroy().OK(t)
	f.wantPorts(t)
	f.wantNoTags(t)
}

func TestARuleThatIsPutBackAsATeamMakesItIsTheTeamsToDelete(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	platform, a := f.platform(), f.team("a")
	platform.apply(t, 22)
	a.apply(t)
	// The team finds the rule deleted, and its create is held until the platform has put the rule back.
	var team sync.WaitGroup
	creating, putBack := make(chan struct{}), make(chan struct{})
	f.env.Intercept(proxy.On(http.MethodPost, "security-group-rules", proxy.First(1, proxy.Before(func(*proxy.Request) {
		close(creating)
		<-putBack
	}))))
	f.env.Intercept(proxy.On(http.MethodDelete, "security-group-rules", proxy.First(1, proxy.After(func(*proxy.Request, *proxy.Response) {
		team.Go(func() { a.apply(t, 22) })
		<-creating
	}))))
	platform.apply(t)
	f.wantPorts(t, 22)
	close(putBack)
	team.Wait()
	a.Destroy().OK(t)
	f.wantPorts(t)
}

func TestARuleThatBothItsOldAndItsNewHolderDeleteIsNotPutBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	platform, a := f.platform(), f.team("a")
	platform.apply(t, 22)
	a.apply(t, 22)
	// The team lets go just before the rule is left to it, and sets about deleting it just before the platform does.
	f.env.Intercept(proxy.On(http.MethodPut, "reconcile_rules_heir", proxy.First(1, proxy.Before(func(*proxy.Request) { a.apply(t) }))))
	var team sync.WaitGroup
	var deletes atomic.Int64
	deleting, finished := make(chan struct{}), make(chan struct{})
	f.env.Intercept(proxy.On(http.MethodDelete, "security-group-rules", proxy.Before(func(*proxy.Request) {
		switch deletes.Add(1) {
		case 1:
			team.Go(func() { a.apply(t) })
			<-deleting
		case 2:
			close(deleting)
			<-finished
		}
	})))
	platform.apply(t)
	close(finished)
	team.Wait()
	if f.wantPorts(t); deletes.Load() < 2 {
		t.Error("the two did not both delete the rule")
	}
}

func TestARuleThatAnExclusiveSetMakesFirstIsNotATeamsToDelete(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	platform, a := f.platform(), f.team("a")
	platform.apply(t)
	f.env.Intercept(proxy.On(http.MethodPut, "reconcile_rules_held:a", proxy.First(1, proxy.Before(func(*proxy.Request) { platform.apply(t, 22) }))))
	a.apply(t, 22, 80)
	a.Destroy().OK(t)
	f.wantPorts(t, 22)
}

func TestTeamsThatApplyAtOnceEndWithTheRulesThatTheyList(t *testing.T) {
	t.Parallel()
	for _, exclusive := range []bool{false, true} {
		f, random := newFixture(t), rand.New(rand.NewPCG(7, 2026))
		teams := []team{f.team("a"), f.team("b"), f.team("c")}
		if exclusive {
			teams[0] = f.platform()
		}
		f.env.Intercept(proxy.Randomly(7, 0.3, proxy.Before(func(*proxy.Request) { time.Sleep(30 * time.Millisecond) })))
		for range soak.Rounds(4) {
			var all []int
			lists, plans := make([][]int, len(teams)), make([]acctest.Plan, len(teams))
			for i, m := range teams {
				lists[i] = random.Perm(4)[:random.IntN(4)]
				for j := range lists[i] {
					lists[i][j] += 80
				}
				plans[i], all = m.plan(lists[i]...), append(all, lists[i]...)
			}
			atOnce(t, teams, plans)
			slices.Sort(all)
			f.wantPorts(t, slices.Compact(all)...)
		}
		plans := make([]acctest.Plan, len(teams))
		for i, m := range teams {
			plans[i] = m.PlanDestroy()
		}
		atOnce(t, teams, plans)
		f.wantPorts(t)
	}
}

func atOnce(t *testing.T, teams []team, plans []acctest.Plan) {
	t.Helper()
	var runs sync.WaitGroup
	for i, m := range teams {
		runs.Go(func() {
			if errs := m.ApplyPlan(t.Context(), plans[i]).Errors; errs != "" {
				t.Error(errs)
			}
		})
	}
	runs.Wait()
}

func TestAnImportUnderIgnoreChangesLeavesOthersRulesAtDestroy(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	var ids, config []string
	for _, argument := range []string{"rules", "allow"} {
		id := neutron.CreateGroup(argument)
		neutron.AddRules(id, acctest.TCP(22, "10.0.0.0/8"))
		ids, config = append(ids, id), append(config, fmt.Sprintf("import {\nto = %s.%s\nid = %q\n}", rulesType, argument, id),
			acctest.ResourceBlock(rulesType, argument, fmt.Sprintf("security_group_id = %q\nexclusive = false\n%s = {}\nlifecycle { ignore_changes = [%[2]s] }", id, argument)))
	}
	w.Init(config...)
	w.Apply()
	w.WantEmptyPlan()
	w.Must("destroy", "-auto-approve")
	for _, id := range ids {
		wantRules(t, neutron.Group(id), "egress IPv4", "egress IPv6", "ingress IPv4 tcp 22 22 10.0.0.0/8")
	}
}
