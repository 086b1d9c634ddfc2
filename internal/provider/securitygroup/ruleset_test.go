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

func TestMain(m *testing.M) { sandboxtest.Main(m) }

const (
	groupType     = "reconcile_security_group"
	rulesType     = "reconcile_security_group_rules"
	addressesType = "reconcile_address_group"
)

func ruleSet(groupID string, rules ...string) string {
	return fmt.Sprintf("security_group_id = %q\nrules = {\n%s\n}", groupID, strings.Join(rules, "\n"))
}

func tcp(name string, port int, more ...string) string {
	return fmt.Sprintf(`%s = { direction = "ingress", protocol = "tcp", port_range_min = %d, remote_ip_prefix = "10.0.0.0/8", %s }`,
		name, port, strings.Join(more, ", "))
}

// fixture is a group that is nobody's, and a rule set resource that is not in state yet.
type fixture struct {
	*acctest.Direct
	env     *sandboxtest.Env
	neutron acctest.Neutron
	id      string
	t       testing.TB
}

func newFixture(t testing.TB) fixture {
	t.Helper()
	return fixtureIn(t, sandboxtest.New(t, sandboxtest.OpenStack))
}

func fixtureIn(t testing.TB, env *sandboxtest.Env) fixture {
	t.Helper()
	neutron := acctest.NeutronOf(t, env)
	return fixture{acctest.NewDirect(t, acctest.SettingsFor(env, acctest.Owner), rulesType), env, neutron, neutron.CreateGroup("web"), t}
}

const exclusive = "exclusive = true"

// readFromPrimary is the body of an update that changes nothing.
const readFromPrimary = `{"security_group":{}}`

var saysHowItShares = regexp.MustCompile(`(?m)^(exclusive|name) =`)

// Plan makes a set exclusive unless it says otherwise, since the default is refused in a group that is nobody's.
func (f fixture) Plan(lines ...string) acctest.Plan {
	if !slices.ContainsFunc(lines, saysHowItShares.MatchString) {
		lines = append(slices.Clone(lines), exclusive)
	}
	return f.Direct.Plan(lines...)
}

func (f fixture) Apply(lines ...string) acctest.Outcome {
	return f.ApplyPlan(f.t.Context(), f.Plan(lines...))
}

func (f fixture) ruleWrites() []proxy.Entry {
	return slices.DeleteFunc(f.env.Writes(), func(e proxy.Entry) bool { return !strings.Contains(e.Path, "security-group-rules") })
}

// wantText ignores where the CLI breaks lines.
func wantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

func wantRules(t *testing.T, group acctest.Group, want ...string) {
	t.Helper()
	if got := group.RuleLines(); !slices.Equal(got, want) {
		t.Errorf("%s has the rules %q, want %q", group.Name, got, want)
	}
}

func TestAnUnsetRemoteIsEveryAddress(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{lenient, ""} {
		f := newFixture(t)
		f.Settings = acctest.SettingsFor(f.env, acctest.Owner, settings)
		config := func(v4, v6 string) string {
			return ruleSet(f.id, `out = { direction = "egress" }`, `out6 = { direction = "egress", ethertype = "IPv6" }`,
				`v4 = { direction = "ingress", protocol = "tcp", port_range_min = 22, `+v4+" }", `v6 = { direction = "ingress", protocol = "udp", `+v6+" }")
		}
		unset, written := config("", `ethertype = "IPv6"`), config(`remote_ip_prefix = "0.0.0.0/0"`, `remote_ip_prefix = "::/0"`)
		if warnings := f.Apply(unset).OK(t).Warnings; warnings != "" {
			t.Errorf("with %s it warns:\n%s", settings, warnings)
		}
		wantRules(t, f.neutron.Group(f.id), "egress IPv4", "egress IPv6", "ingress IPv4 tcp 22 22 0.0.0.0/0", "ingress IPv6 udp ::/0")
		f.Plan(written).Did(t, acctest.NoOp)

		f.env.ResetRequests()
		edited := strings.Replace(written, "rules = {", "rules = {\n"+tcp("web", 80), 1)
		f.Apply(edited).Did(t, acctest.Update)
		if writes := f.env.Writes(); len(writes) != 1 || strings.Count(string(writes[0].Body), "direction") != 1 {
			t.Errorf("one new rule beside a respelling wrote %v", writes)
		}
		f.Plan(strings.Replace(unset, "rules = {", "rules = {\n"+tcp("web", 80), 1)).Did(t, acctest.NoOp)
	}
}

func TestADescriptionIsWrittenOnceAndNeverReplacesARule(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Apply(ruleSet(f.id, tcp("ssh", 22, `description = "first"`))).OK(t)
	wantText(t, string(f.ruleWrites()[0].Body), `"description":"first"`)
	f.env.ResetRequests()
	second := ruleSet(f.id, tcp("ssh", 22, `description = "second"`))
	wantText(t, f.Apply(second).Did(t, acctest.Update).Warnings, "Neutron cannot update a rule's description", "- ssh")
	f.Plan(second).Did(t, acctest.NoOp)
	if writes := f.env.Writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
	if rules := acctest.NeutronOf(t, f.env).Group(f.id).Rules; len(rules) != 1 || rules[0].Description != "first" {
		t.Errorf("the group has %+v, want one rule with its first description", rules)
	}
}

func TestACloudThatReturnsLessThanItWasSentGivesAnEmptyPlan(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	everywhere, description := regexp.MustCompile(`"(0\.0\.0\.0|::)/0"`), regexp.MustCompile(`"description": ?"[^"]*"`)
	f.env.Intercept(proxy.After(func(_ *proxy.Request, reply *proxy.Response) {
		reply.Body = description.ReplaceAll(everywhere.ReplaceAll(reply.Body, []byte("null")), []byte(`"description":null`))
	}))
	config := ruleSet(f.id,
		`v4 = { direction = "ingress", protocol = "tcp", remote_ip_prefix = "0.0.0.0/0", description = "all" }`,
		`v6 = { direction = "ingress", protocol = "tcp", remote_ip_prefix = "::/0" }`)
	f.Apply(config).OK(t)
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 0.0.0.0/0", "ingress IPv6 tcp ::/0")
	f.env.ResetRequests()
	if f.Apply(config).Did(t, acctest.NoOp); len(f.env.Writes()) > 0 {
		t.Errorf("it wrote %v", f.env.Writes())
	}
}

func TestImportedRulesAreAdoptedUnderOtherNamesWithNoWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.neutron.AddRules(f.id, acctest.TCP(22, "10.0.0.0/8"), acctest.TCP(8080, ""))
	f.Import(strings.ToUpper(f.id)).OK(t)
	wantText(t, f.Attribute("allow"), "ingress_tcp_22_from_10_0_0_0_8", "ingress_tcp_8080_from_anywhere", "egress_any_to_anywhere_ipv6")

	shared := []string{ruleSet(f.id, tcp("ssh", 22)), "exclusive = false"}
	wantText(t, f.Apply(shared...).Did(t, acctest.Update).Warnings,
		"no rule is written for them: - ingress_tcp_22_from_10_0_0_0_8 becomes ssh", "Rules only leave the state")
	f.Plan(shared...).Did(t, acctest.NoOp)
	if writes := f.ruleWrites(); len(writes) > 0 {
		t.Errorf("the adoption wrote %v", writes)
	}

	alone := ruleSet(f.id, tcp("ssh", 22))
	wantText(t, f.Apply(alone).Did(t, acctest.Update).Warnings, "will be deleted", "ingress tcp 8080 from 0.0.0.0/0")
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 22 22 10.0.0.0/8")

	f.neutron.AddRules(f.id, acctest.TCP(23, ""))
	wantText(t, f.Apply(alone).Did(t, acctest.Update).Warnings, "ingress tcp 23 from 0.0.0.0/0")
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 22 22 10.0.0.0/8")

	// The attributes show this rule as removed, and it stays open.
	f.neutron.AddRules(f.id, acctest.TCP(24, ""))
	wantText(t, f.Plan(append(shared, named("web"))...).Did(t, acctest.Update).Warnings, "Rules only leave the state")
	wantText(t, f.Apply(shared...).Did(t, acctest.Update).Warnings, "Rules only leave the state", "ingress_tcp_24_from_anywhere")
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 22 22 10.0.0.0/8", "ingress IPv4 tcp 24 24")
}

func manyRules(count int) []string {
	rules := make([]string, count)
	for i := range rules {
		rules[i] = tcp(fmt.Sprint("r", i), i+1)
	}
	return rules
}

func TestFiveHundredRulesTakeFewRequests(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	group := acctest.NewDirect(t, f.Settings, groupType)
	group.Apply(`name = "large"`).OK(t)
	id, rules := group.Attribute("id"), manyRules(500)
	f.Apply(ruleSet(id, rules...)).OK(t)
	// Each of the two plans also reads the operator's template once.
	if requests := f.env.Requests(); len(requests) > 20+2 {
		t.Errorf("the first apply took %d requests: %v", len(requests), requests)
	}

	f.env.ResetRequests()
	group.Plan(`name = "large"`).Did(t, acctest.NoOp)
	f.Plan(ruleSet(id, rules...)).Did(t, acctest.NoOp)
	if requests := f.env.Requests(); len(requests) > 2 {
		t.Errorf("an empty plan took %v", requests)
	}

	rules[0] = tcp("r0", 60000)
	f.Apply(ruleSet(id, rules...)).Did(t, acctest.Update)
	writes := f.env.Writes()
	if len(writes) != 2 || strings.Count(string(writes[0].Body), "direction") != 1 || writes[1].Method != http.MethodDelete {
		t.Errorf("changing one rule wrote %v", writes)
	}
	if lines := f.neutron.Group(id).RuleLines(); len(lines) != 500 || !slices.Contains(lines, "ingress IPv4 tcp 60000 60000 10.0.0.0/8") {
		t.Errorf("the group has %d rules, or lacks the new one", len(lines))
	}
}

func TestMoreThanTenThousandRulesAreRefusedBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	wantText(t, f.Plan(ruleSet(f.id, manyRules(10_001)...)).Errors, "There are 10001 rules, and a set takes up to 10000")
	if requests := f.env.AllRequests(); len(requests) > 0 {
		t.Errorf("it made %v", requests)
	}
}

// The proxy answers in Neutron's place, so that only the provider's own work is measured.
func BenchmarkEmptyPlan(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			f := newFixture(b)
			held := make([]string, count)
			for i := range held {
				held[i] = fmt.Sprintf(`{"id":"%d","direction":"ingress","ethertype":"IPv4","protocol":"tcp",`+
					`"port_range_min":%[1]d,"port_range_max":%[1]d,"remote_ip_prefix":"10.0.0.0/8"}`, i+1)
			}
			f.env.Intercept(proxy.On(http.MethodGet, "/security-groups", func(*proxy.Request, proxy.Next) *proxy.Response {
				return proxy.JSON(http.StatusOK, fmt.Sprintf(`{"security_groups":[{"id":%q,"security_group_rules":[%s]}]}`, f.id, strings.Join(held, ",")))
			}))
			config := []string{ruleSet(f.id, manyRules(count)...), `if_exists = "use"`}
			f.Apply(config...).OK(b)
			for _, protocol := range []string{"tcp", "6"} {
				b.Run(protocol, func(b *testing.B) {
					spelt := strings.ReplaceAll(config[0], `"tcp"`, `"`+protocol+`"`)
					b.ReportAllocs()
					for b.Loop() {
						f.Plan(spelt, config[1]).Did(b, acctest.NoOp)
					}
				})
			}
		})
	}
}
