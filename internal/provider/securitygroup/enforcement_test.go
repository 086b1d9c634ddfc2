package securitygroup_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

const (
	opensMore      = "Rule may open more than it says"
	mayNotEnforce  = "Cloud may not enforce address groups"
	extensionsPath = "/extensions"
)

// vouchingFor adds address_groups_enforced to a provider's openstack block.
func vouchingFor(settings acctest.Settings) acctest.Settings {
	return acctest.Settings(strings.Replace(string(settings), "openstack {", "openstack {\naddress_groups_enforced = true", 1))
}

// asOldCloud answers as Neutron 21 does, whichever release the sandbox runs.
func asOldCloud(env *sandboxtest.Env) {
	env.Intercept(proxy.On(http.MethodGet, extensionsPath, func(*proxy.Request, proxy.Next) *proxy.Response {
		return proxy.Failure(proxy.OpenStack, http.StatusNotFound, "ExtensionNotFound", "No such extension.")
	}))
}

func questionsAsked(env *sandboxtest.Env) int {
	return len(slices.DeleteFunc(env.Requests(), func(e proxy.Entry) bool { return !strings.Contains(e.Path, extensionsPath) }))
}

func wantNothingWritten(t *testing.T, env *sandboxtest.Env) {
	t.Helper()
	if writes := env.Writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
}

func (f fixture) newOffices() string {
	return f.neutron.CreateAddressGroup(acctest.AddressGroup{Name: "offices", Addresses: []string{"192.0.2.0/24"}})
}

func TestARuleThatOpensMoreThanItSaysIsRefusedAndItsAdviceWorks(t *testing.T) {
	t.Parallel()
	const from = `direction = "ingress", remote_ip_prefix = "10.0.0.0/8", `
	for _, c := range []struct{ line, fields, advice, advisedFields, stored string }{
		{"udplite 5000", `protocol = "udplite", port_range_min = 5000`, "udplite all", `protocol = "udplite", port_range_min = 1, port_range_max = 65535`, "udplite "},
		{"33 80-90", `protocol = "33", port_range_min = 80, port_range_max = 90`, "dccp all", `protocol = "dccp", port_range_min = 1, port_range_max = 65535`, "dccp "},
		{"0", `protocol = "ip"`, "any", `protocol = "any"`, ""},
		{"icmp 8,255", `protocol = "icmp", port_range_min = 255`, "icmp all", `protocol = "icmp"`, "icmp "},
	} {
		f := newFixture(t)
		line := func(traffic string) string { return "ingress " + traffic + " from 10.0.0.0/8" }
		wantText(t, f.Apply(lines(f.id, line(c.line))).Errors, opensMore, fmt.Sprintf("allow[%q]", line(c.line)), fmt.Sprintf("write %q", c.advice))
		wantText(t, f.Apply(ruleSet(f.id, "r = {"+from+c.fields+"}")).Errors, opensMore, `rules["r"]`)
		if requests := f.env.Requests(); len(requests) > 0 {
			t.Errorf("refusing %q took %v", c.line, requests)
		}
		for _, advised := range []string{lines(f.id, line(c.advice)), ruleSet(f.id, "r = {"+from+c.advisedFields+"}")} {
			f.Apply(advised, "exclusive = true").OK(t)
			wantRules(t, f.neutron.Group(f.id), "ingress IPv4 "+c.stored+"10.0.0.0/8")
		}
	}
}

func TestALateRuleThatMayOpenMoreFailsTheApplyBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	asOldCloud(f.env)
	w := acctest.NewWorkspace(t, f.env)
	set := func(name, rules string) string {
		return acctest.ResourceBlock(rulesType, name, named(name), fmt.Sprintf("security_group_id = %q", f.id), rules)
	}
	w.Init(fmt.Sprintf(`resource "terraform_data" "late" { input = { protocol = "udplite", id = %q } }`, f.newOffices()),
		set("a", `allow = { a = "ingress ${terraform_data.late.output.protocol} 5000 from 10.0.0.0/8" }`),
		set("b", `rules = { b = { direction = "ingress", protocol = terraform_data.late.output.protocol, port_range_min = 5000, remote_ip_prefix = "::/0" } }`),
		set("c", `allow = { c = "ingress tcp 22 from addresses ${terraform_data.late.output.id}" }`),
		set("d", `rules = { d = { direction = "ingress", protocol = "any", remote_address_group_id = terraform_data.late.output.id } }`))
	w.Must("plan", "-out=saved")
	wantText(t, w.Fails("apply", "saved"), `allow["a"]: OVN and Open vSwitch`, `rules["b"]: OVN and Open vSwitch`, mayNotEnforce, `- allow["c"]`, `- rules["d"]`)
	wantNothingWritten(t, f.env)
	if asked := questionsAsked(f.env); asked != 1 {
		t.Errorf("two sets asked the cloud %d times", asked)
	}
}

func TestAnAddressGroupIsRefusedAtApplyIfTheCloudWasNotKnownInThePlan(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	asOldCloud(f.env)
	w := acctest.NewWorkspace(t, f.env)
	w.Init(`resource "terraform_data" "late" { input = false }`,
		"provider \"reconcile\" {\nopenstack { address_groups_enforced = terraform_data.late.output }\n}",
		acctest.ResourceBlock(rulesType, "ssh", named("ssh"), lines(f.id, "ingress tcp 22 from addresses "+f.newOffices())))
	w.Must("plan", "-out=saved")
	wantText(t, w.Fails("apply", "saved"), mayNotEnforce)
	wantNothingWritten(t, f.env)
}

func TestOnlyNeutron26ShowsThatItEnforcesAddressGroups(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Apply(lines(f.id, port(22), "ingress any from self"), "exclusive = true").OK(t)
	if asked := questionsAsked(f.env); asked != 0 {
		t.Errorf("a set with no address group asked the cloud %d times", asked)
	}
	f.env.ResetRequests()
	id := f.newOffices()
	outcome := f.Apply(lines(f.id, "ingress tcp 22 from addresses "+id), "exclusive = true")
	if f.env.OpenStack.Cloud.Neutron < 26 {
		wantText(t, outcome.Errors, mayNotEnforce, "address_groups_enforced = true")
		wantNothingWritten(t, f.env)
		return
	}
	outcome.OK(t)
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 22 22 "+id)
}

func TestAFailedLookAtTheCloudIsNeverAYes(t *testing.T) {
	t.Parallel()
	reply := func(body string) proxy.Hook {
		return func(*proxy.Request, proxy.Next) *proxy.Response { return proxy.JSON(http.StatusOK, body) }
	}
	for name, c := range map[string]struct {
		hook proxy.Hook
		want string
	}{
		"forbidden":         {proxy.Status(http.StatusForbidden), mayNotEnforce},
		"bad request":       {proxy.Status(http.StatusBadRequest), "Could not tell whether the cloud enforces address groups"},
		"another extension": {reply(`{"extension": {"alias": "address-group"}}`), mayNotEnforce},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			id := f.newOffices()
			config := lines(f.id, "ingress tcp 22 from addresses "+id) + "\nexclusive = true"
			// The plan gets a yes at its second try, and the apply must not rest on that.
			f.env.Intercept(proxy.On(http.MethodGet, extensionsPath, proxy.At(1, proxy.Status(http.StatusServiceUnavailable))))
			f.env.Intercept(proxy.On(http.MethodGet, extensionsPath, proxy.At(1, reply(`{"extension": {"alias": "quota-check-limit-default"}}`))))
			f.env.Intercept(proxy.On(http.MethodGet, extensionsPath, c.hook))
			plan := f.Plan(config)
			plan.Did(t, acctest.Create)
			wantText(t, f.ApplyPlan(t.Context(), plan).Errors, c.want)
			wantNothingWritten(t, f.env)

			f.env.ResetRequests()
			f.Settings = vouchingFor(f.Settings)
			f.Apply(config).OK(t)
			wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 22 22 "+id)
			if asked := questionsAsked(f.env); asked != 0 {
				t.Errorf("with the setting, it asked the cloud %d times", asked)
			}
		})
	}
}

func TestEachWayOutOfAnAddressGroupWorks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	asOldCloud(f.env)
	w := acctest.NewWorkspace(t, f.env)
	config := func(from string) []string {
		return []string{
			acctest.ResourceBlock(addressesType, "NAME", offices("192.0.2.0/24", "2001:db8::/32")),
			acctest.ResourceBlock(rulesType, "ssh", fmt.Sprintf("security_group_id = %q\nexclusive = true", f.id), `allow = { ssh = "ingress tcp 22 `+from+`" }`),
		}
	}
	byGroup := config("from addresses ${reconcile_address_group.NAME.id}")
	plain := w.Env
	applyByGroup := func() {
		w.Write("main.tf", byGroup...)
		w.Env = append(slices.Clone(plain), "RECONCILE_ADDRESS_GROUPS_ENFORCED=true")
		w.Apply()
		w.Env = plain
		wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 22 22 "+f.neutron.AddressGroupsNamed("offices")[0].ID)
	}
	w.Init()
	applyByGroup()

	// A rule that is there already is as open as a new one.
	refusal := strings.Join(strings.Fields(w.Fails("plan")), " ")
	advice := regexp.MustCompile(`"(from \$\{.*?\})"`).FindStringSubmatch(refusal)
	if advice == nil {
		t.Fatalf("no line is offered: %s", refusal)
	}
	w.Write("main.tf", config(advice[1])...)
	w.Apply()
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 22 22 192.0.2.0/24", "ingress IPv6 tcp 22 22 2001:db8::/32")

	applyByGroup()
	wantText(t, refusal, "run destroy with -refresh=false")
	w.Must("destroy", "-auto-approve", "-refresh=false")
	wantRules(t, f.neutron.Group(f.id))

	w.Env = append(w.Env, "RECONCILE_ADDRESS_GROUPS_ENFORCED=perhaps")
	wantText(t, w.Fails("plan"), "Invalid RECONCILE_ADDRESS_GROUPS_ENFORCED")
}

// plantRefusedRules adds a rule of each kind that cannot be written, and one for 0.0.0.0/32, and returns their lines.
func (f fixture) plantRefusedRules() []string {
	id := f.newOffices()
	f.neutron.AddRules(f.id,
		acctest.Rule{Direction: "ingress", Protocol: "udplite", Min: new(5000), Max: new(5000), Prefix: "10.0.0.0/8"},
		acctest.Rule{Direction: "ingress", Protocol: "0", Prefix: "10.0.0.0/8"},
		acctest.Rule{Direction: "ingress", Protocol: "icmp", Min: new(255), Prefix: "10.0.0.0/8"},
		acctest.TCP(443, "0.0.0.0"),
		acctest.Rule{Direction: "ingress", Protocol: "tcp", Min: new(22), Max: new(22), AddressGroup: id})
	return []string{
		"ingress udplite 5000 from 10.0.0.0/8", "ingress 0 from 10.0.0.0/8", "ingress icmp 255 from 10.0.0.0/8", "ingress tcp 443 from 0.0.0.0/32",
		"ingress tcp 22 from addresses " + id,
	}
}

func TestARefusedRuleThatIsInAGroupIsImportedShownAndDeleted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	asOldCloud(f.env)
	planted := f.plantRefusedRules()
	w := acctest.NewWorkspace(t, f.env)
	w.Init(acctest.ResourceBlock(rulesType, "web", lines(f.id, port(80)), "exclusive = true"),
		fmt.Sprintf(`data "reconcile_security_group" "web" { id = %q }`, f.id), `output "found" { value = data.reconcile_security_group.web.allow }`)
	w.Must("import", rulesType+".web", f.id)
	wantText(t, w.Must("state", "show", rulesType+".web"), planted...)
	w.Apply()
	wantText(t, w.Must("output", "found"), planted...)
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 80 80 10.0.0.0/8")
}

func TestARefusedRuleThatIsAddedByHandIsDriftAndGoesWithItsSet(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	asOldCloud(f.env)
	config := lines(f.id, port(80)) + "\nexclusive = true"
	f.Apply(config).OK(t)
	planted := f.plantRefusedRules()
	f.Apply(config, "paused = true").OK(t)
	wantText(t, f.Attribute("drift"), planted...)
	f.Apply(config).OK(t)
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 80 80 10.0.0.0/8")

	f.plantRefusedRules()
	f.Destroy().OK(t)
	wantRules(t, f.neutron.Group(f.id))
}

func TestARefusedRuleInStateStopsNeitherIgnoreChangesNorADestroy(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.neutron.AddRules(f.id, acctest.Rule{Direction: "ingress", Protocol: "0", Prefix: "10.0.0.0/8"})
	w := acctest.NewWorkspace(t, f.env)
	set := func(more ...string) string {
		return acctest.ResourceBlock(rulesType, "web", append(more, "exclusive = true")...)
	}
	w.Init(set(lines(f.id), "lifecycle { ignore_changes = [allow] }"))
	w.Must("import", rulesType+".web", f.id)
	w.Apply()
	wantRules(t, f.neutron.Group(f.id), "egress IPv4", "egress IPv6", "ingress IPv4 0 10.0.0.0/8")

	w.Write("main.tf", set(lines(f.id, "ingress 0 from 10.0.0.0/8")))
	wantText(t, w.Fails("validate"), opensMore, "to destroy the set, take it out of the configuration")
	w.Write("main.tf", set(lines(f.id)))
	w.Must("destroy", "-auto-approve")
	wantRules(t, f.neutron.Group(f.id))
}

func TestTheUnspecifiedAddressAloneIsRefusedAndOffersEveryAddress(t *testing.T) {
	t.Parallel()
	for address, stored := range map[string]string{"0.0.0.0": "ingress IPv4 tcp 443 443 0.0.0.0/0", "::": "ingress IPv6 tcp 443 443 ::/0"} {
		f := newFixture(t)
		group, offered := f.resource(addressesType), address+"/0"
		object := func(prefix string) string {
			return ruleSet(f.id, fmt.Sprintf(`r = { direction = "ingress", protocol = "tcp", port_range_min = 443, remote_ip_prefix = %q }`, prefix))
		}
		for _, refused := range []acctest.Outcome{f.Apply(lines(f.id, "ingress tcp 443 from "+address)), f.Apply(object(address)), group.Apply(offices(address))} {
			wantText(t, refused.Errors, "for every address, write "+offered)
		}
		wantNothingWritten(t, f.env)
		for _, config := range []string{lines(f.id, "ingress tcp 443 from "+offered), object(offered)} {
			f.Apply(config, "exclusive = true").OK(t)
			wantRules(t, f.neutron.Group(f.id), stored)
		}
		group.Apply(offices(offered)).OK(t)
		if got := f.neutron.AddressGroupsNamed("offices")[0].Addresses; !slices.Equal(got, []string{offered}) {
			t.Errorf("the address group has %v", got)
		}
	}
}

func TestTheExampleThatNamesAnAddressGroupMakesARuleForEachVersion(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	w.Env = append(w.Env, "RECONCILE_ADDRESS_GROUPS_ENFORCED=true")
	w.Init(example(t, "resources/"+addressesType+"/resource.tf"), example(t, "resources/"+addressesType+"/by-id/main.tf"))
	w.Apply()
	id := neutron.AddressGroupsNamed("offices")[0].ID
	wantRules(t, neutron.GroupsNamed("vpn")[0], "ingress IPv4 udp 51820 51820 "+id, "ingress IPv6 udp 51820 51820 "+id)
}
