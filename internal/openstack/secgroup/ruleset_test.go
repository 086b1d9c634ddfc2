package secgroup_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/soak"
)

func TestTwoNamesShareOneRuleWhichStaysWhileEitherDoes(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.newSet(p.CreateGroup("web"))
	s.mustApply(tcp(22), "Ingress,IPv4,6,22,22,0.0.0.0/0")
	s.wantPorts(22)
	p.ResetRequests()
	s.mustApply(tcp(22))
	if writes := p.writes(); writes != "" {
		t.Errorf("dropping one name wrote %s", writes)
	}
	s.mustApply()
	s.wantPorts()
}

func TestATightQuotaNeverCutsTrafficThatStaysAllowed(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.newSet(p.CreateGroup("web"))
	const inDefaultGroup = 4
	p.OpenStack.SetQuota(t, -1, inDefaultGroup+2)

	wantError(t, s.apply(tcp(22), tcp(80), tcp(443)), "is 6, with 6 in use", "creates 3 and deletes 2", "Raise the quota to 7")
	if writes := p.writes(); writes != "" {
		t.Errorf("a first apply that cannot fit wrote %s", writes)
	}
	s.mustApply(tcp(22), tcp(80))
	p.ResetRequests()

	wantError(t, s.apply(tcp(22), "ingress,,tcp,79,81"), "of which 0 can go first")
	if writes := p.writes(); writes != "" {
		t.Errorf("widening a rule with no room wrote %s", writes)
	}
	s.mustApply("ingress,,tcp,79,81")
	if writes := p.writes(); writes != "DELETE POST DELETE" {
		t.Errorf("the writes were %s, want port 80 to stay until its successor is there", writes)
	}
	s.wantPorts(79)
}

func TestACloudThatHidesItsQuotaStillTakesRules(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	gateway := func(*proxy.Request, proxy.Next) *proxy.Response {
		return &proxy.Response{Status: http.StatusNotFound, Header: http.Header{}, Body: []byte("<html>Not Found</html>")}
	}
	for _, refusal := range []proxy.Hook{proxy.Status(http.StatusForbidden), gateway} {
		remove := p.Intercept(proxy.On(http.MethodGet, "/quotas/", refusal))
		s := p.newSet(p.CreateGroup("web"))
		s.mustApply(tcp(22))
		s.wantPorts(22)
		remove()
	}
}

func TestASetThatIsNotExclusiveRemovesOnlyWhatItDeclared(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.newSet(p.CreateGroup("web"))
	p.AddRules(s.id, acctest.TCP(8080, ""))
	s.Spec.Exclusive = false
	s.mustApply(tcp(22), tcp(80))
	s.mustApply(tcp(22))
	s.wantPorts(-1, -1, 22, 8080)
	if err := s.destroy(); err != nil {
		t.Fatal(err)
	}
	s.wantPorts(-1, -1, 8080)
	if tags := p.Group(s.id).Tags; len(tags) > 0 {
		t.Errorf("the group is left with %q", tags)
	}
}

func TestAGroupThatAnyoneUsesGoesThroughIfExists(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	withRule, others := p.CreateGroup("with a rule"), p.CreateGroup("another owner's")
	p.AddRules(withRule, acctest.TCP(5432, ""))
	p.Retag(others, nil, "reconcile_owner=them.abc")
	for _, id := range []string{withRule, others, p.GroupsNamed("default")[0].ID} {
		s := p.newSet(id)
		p.ResetRequests()
		wantError(t, s.apply(tcp(22)), string(engine.ReasonExists))
		if writes := p.writes(); writes != "" {
			t.Errorf("a refused create wrote %s", writes)
		}
		s.Policy.IfExists = engine.IfExistsAdopt
		s.mustApply(tcp(22))
		s.wantPorts(22)
	}
	wantError(t, p.newSet(someID).apply(tcp(22)), "no such group")
}

func TestOnlyAnUnfinishedSetLosesItsDefaultRulesToAnotherRun(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	unfinished := p.CreateGroup("unfinished")
	remove := p.Intercept(proxy.On(http.MethodDelete, "", proxy.Status(http.StatusBadRequest)))
	wantError(t, p.newSet(unfinished).apply(tcp(22)), "cannot delete rule")
	remove()
	resumed := p.newSet(unfinished)
	wantError(t, resumed.apply(tcp(22)), "its first apply has not finished")
	resumed.Policy.Resume = true
	resumed.mustApply(tcp(22))
	resumed.wantPorts(22)
	if tags := p.Group(unfinished).Tags; !slices.Equal(tags, []string{"reconcile_rules_owner=us." + resumed.Record.Claim}) {
		t.Errorf("the resumed set has tags %q", tags)
	}

	finished := p.newSet(p.CreateGroup("finished"))
	finished.mustApply(tcp(22), "egress", "egress,IPv6")
	wantError(t, p.newSet(finished.id).apply(tcp(22)), string(engine.ReasonExists))
	finished.wantPorts(-1, -1, 22)
}

func TestASecondSetThatIsNotExclusiveLeavesTheFirstItsGroup(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, exclusive := range []bool{true, false} {
		first := p.newSet(p.CreateGroup("web"))
		first.Spec.Exclusive = exclusive
		first.mustApply(tcp(22), "egress", "egress,IPv6")
		second := p.newSet(first.id)
		second.Spec.Exclusive = false
		p.ResetRequests()
		wantError(t, second.apply(tcp(80)), string(engine.ReasonExists))
		_, notices, err := p.sets().Preview(t.Context(), engine.IntentCreate, second.Request)
		if writes := p.writes(); err != nil || !strings.Contains(fmt.Sprint(notices), "give this set a name") || writes != "" {
			t.Errorf("the plan warns of %v (%v), and the apply wrote %q", notices, err, writes)
		}
	}
}

func TestASetThatIsNotExclusiveResumesFromAnyWrite(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	_, step := soak.Stride(0, 2)
	for n, cut := 1, true; cut; n += step {
		s := p.newSet(p.CreateGroup("web"))
		s.Spec.Exclusive, s.Policy.Resume = false, true
		// The second run takes over from the first, and is cut at the same write.
		for run := range 2 {
			remove := p.Intercept(proxy.When((*proxy.Request).IsWrite, proxy.At(n, proxy.Status(http.StatusBadRequest))))
			if err := s.apply(tcp(22)); run == 0 {
				cut = err != nil
			}
			remove()
			s.Record = engine.Record{}
		}
		s.mustApply(tcp(22))
		s.wantPorts(-1, -1, 22)
		marker := "=us." + s.Record.Claim
		want := []string{"reconcile_rules_held=" + meaningOf(tcp(22)).Key()[:8] + ".", "reconcile_rules_owner" + marker, "reconcile_rules_recorded", "reconcile_rules_shared" + marker}
		if tags := p.Group(s.id).Tags; !slices.Equal(slices.Sorted(slices.Values(tags)), want) {
			t.Errorf("cut at write %d, the set ends with the tags %q", n, tags)
		}
	}
}

func TestARuleCanNameAnAddressGroup(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s, offices := p.newSet(p.CreateGroup("web")), p.CreateAddressGroup(acctest.AddressGroup{Addresses: []string{"10.0.0.0/8"}})
	s.mustApply("ingress,,tcp,22,,,," + offices)
	if rules := p.Group(s.id).Rules; len(rules) != 1 || rules[0].AddressGroup != offices {
		t.Errorf("Neutron has %+v", rules)
	}
	p.ResetRequests()
	s.mustApply("ingress,,tcp,22,,,," + offices)
	if writes := p.writes(); writes != "" {
		t.Errorf("the second apply wrote %s", writes)
	}
}

func TestAnUpdateKeepsARuleThatItsPlanCouldNotShow(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.newSet(p.CreateGroup("web"))
	s.mustApply(tcp(22))
	p.AddRules(s.id, acctest.TCP(8080, ""))
	s.mustApply(tcp(80))
	s.wantPorts(80, 8080)
}

func TestRacesWithOtherWritersAreNotFailures(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.newSet(p.CreateGroup("web"))
	s.mustApply(tcp(22), tcp(25))
	// Neutron stores these beside the others, as it does the copies that a race leaves.
	p.AddRules(s.id, acctest.TCP(22, "1.2.3.4/0"), acctest.TCP(25, "1.2.3.4/0"))
	s.refresh()

	p.Intercept(proxy.On(http.MethodPost, "", proxy.First(1, proxy.ExpiredToken)))
	p.Intercept(proxy.On(http.MethodPost, "", proxy.First(1, proxy.Before(func(*proxy.Request) { p.AddRules(s.id, acctest.TCP(80, "")) }))))
	p.Intercept(proxy.On(http.MethodDelete, "", proxy.First(1, proxy.Before(func(request *proxy.Request) {
		p.DeleteRules(acctest.Rule{ID: request.Path[strings.LastIndex(request.Path, "/")+1:]})
	}))))
	p.ResetRequests()
	s.mustApply(tcp(22), tcp(80), tcp(443))
	s.wantPorts(22, 22, 80, 443)
	for _, status := range []int{http.StatusUnauthorized, http.StatusConflict, http.StatusNotFound} {
		if !slices.ContainsFunc(p.Writes(), func(e proxy.Entry) bool { return e.Status == status }) {
			t.Errorf("no write met a %d", status)
		}
	}
}

func TestAnAdministratorsRuleAndAMissingRemoteAreNamed(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.newSet(p.CreateGroup("web"))
	s.mustApply(tcp(22))
	wantError(t, s.apply(tcp(22), "ingress,,,,,,"+someID), `rules["r1"] refers to `+someID)

	admins := acctest.NeutronAdminOf(t, p.Env).AddRules(s.id, acctest.TCP(9100, ""))[0]
	s.refresh()
	wantError(t, s.apply(tcp(80)), admins.ID, "tcp 9100", "exclusive = false")
	s.wantPorts(80, 9100)
}

func TestALargeSetIsSentInRequestsThatNeutronAccepts(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.newSet(p.CreateGroup("web"))
	s.mustApply()
	rules := make([]string, 1000)
	for i := range rules {
		rules[i] = tcp(i + 1)
	}
	// Storing them would take Neutron a minute, so the batches are counted and the last one is refused.
	var sent, batches int
	p.Intercept(proxy.On(http.MethodPost, "", func(request *proxy.Request, _ proxy.Next) *proxy.Response {
		var body map[string][]acctest.Rule
		if err := json.Unmarshal(request.Body, &body); err != nil || len(request.Body) > 112<<10 {
			t.Errorf("a batch has %d bytes (%v)", len(request.Body), err)
		}
		if sent, batches = sent+len(body["security_group_rules"]), batches+1; sent < len(rules) {
			return proxy.JSON(http.StatusCreated, "{}")
		}
		return proxy.Failure(proxy.OpenStack, http.StatusBadRequest, "Enough", "enough")
	}))
	if wantError(t, s.apply(rules...), "enough"); sent != len(rules) || batches != 2 {
		t.Errorf("%d rules were sent in %d batches", sent, batches)
	}
}
