package securitygroup_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// lines is a set's group and allow, with each line under a key made from its text.
func lines(groupID string, texts ...string) string {
	var allow strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&allow, "%q = %[1]q\n", text)
	}
	return fmt.Sprintf("security_group_id = %q\nallow = {\n%s}", groupID, &allow)
}

func port(number int) string { return fmt.Sprintf("ingress tcp %d from 10.0.0.0/8", number) }

func named(name string) string { return fmt.Sprintf("name = %q", name) }

const lenient = "strict = false"

func TestValidateNamesTheKeyOfABadLine(t *testing.T) {
	t.Parallel()
	d := acctest.NewDirect(t, `owner = "us"`, rulesType)
	const id = `security_group_id = "3f1c9a52-7b0e-4d6a-9c58-1e2f3a4b5c6d"`
	many := "ingress tcp 1" + strings.Repeat(",1", 4999) + " from self" + strings.Repeat(",self", 4999)
	for config, want := range map[string]string{
		`allow = { ssh = "deny tcp 22 from 0.0.0.0/0" }`: `allow["ssh"]: expected "ingress" or "egress", and found "deny"`,
		`allow = { ssh = null }`:                         `allow["ssh"] is null`,
		`allow = { all = "` + many + `" }`:               "There are 25000000 rules, and a set takes up to 10000",
		"allow = {}\nrules = {}":                         "both allow and rules",
		"":                                               "Give allow or rules",
		"allow = {}\nname = \"Team A\"":                  "lower-case letters",
	} {
		wantText(t, d.Plan(id, config).Errors, want)
	}
}

func TestRespellingOrChangingFormWritesNoRule(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	objects := ruleSet(f.id, tcp("a", 80), tcp("b", 443))
	web := func(line string) string {
		return fmt.Sprintf("security_group_id = %q\nallow = { web = %q }", f.id, line)
	}
	f.Apply(objects).OK(t)
	f.env.ResetRequests()
	wantText(t, f.Apply(web("ingress tcp 80,443 from 10.0.0.0/8")).Did(t, acctest.Update).Warnings, "Rules only change their form")
	f.Plan(web("Ingress 6 443, 80 from 10.0.0.0/255.0.0.0")).Did(t, acctest.NoOp)
	f.Apply(objects).Did(t, acctest.Update)
	if writes := f.env.Writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
	wantText(t, f.Plan(web(port(80))).Warnings, "Rules change along with their form", "- removes "+port(443))
}

func TestALineThatLosesOneRuleGetsOnlyThatBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	config := lines(f.id, "ingress tcp 80,443 from 10.0.0.0/8")
	f.Apply(config).OK(t)
	f.neutron.DeleteRules(f.neutron.Group(f.id).Rules[0])
	f.env.ResetRequests()
	f.Apply(config).Did(t, acctest.Update)
	if writes := f.env.Writes(); len(writes) != 1 || strings.Count(string(writes[0].Body), "direction") != 1 {
		t.Errorf("it wrote %v", writes)
	}
	f.wantPorts(t, 80, 443)
}

func TestICMPZeroZeroIsExplainedBeforeItReplacesAllOfICMP(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.neutron.AddRules(f.id, acctest.Rule{Direction: "ingress", Protocol: "icmp", Prefix: "10.0.0.0/8"})
	f.Import(f.id).OK(t)
	for _, config := range []string{
		ruleSet(f.id, `ping = { direction = "ingress", protocol = "icmp", port_range_min = 0, port_range_max = 0, remote_ip_prefix = "10.0.0.0/8" }`),
		lines(f.id, "ingress icmp 0/0 from 10.0.0.0/8"),
	} {
		wantText(t, f.Plan(config).Warnings, "only an echo reply", `write "icmp all"`, "Adopting a rule set will delete rules", "- ingress icmp all from 10.0.0.0/8")
	}
	f.Apply(lines(f.id, "ingress icmp all from 10.0.0.0/8", "egress any to 0.0.0.0/0,::/0")).OK(t)
	if writes := f.ruleWrites(); len(writes) > 0 {
		t.Errorf("following the advice wrote %v", writes)
	}
}

func TestAValueThatTurnsOutBadFailsTheApplyBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	id, w := acctest.NeutronOf(t, env).CreateGroup("web"), acctest.NewWorkspace(t, env)
	w.Init(`resource "terraform_data" "late" { input = "" }`,
		acctest.ResourceBlock(rulesType, "lines", lines(id, port(80)+" #"), named("lines")),
		acctest.ResourceBlock(rulesType, "objects", named("objects"),
			ruleSet(id, `ssh = { direction = "ingress", protocol = "tcp", port_range_min = 22, remote_ip_prefix = terraform_data.late.output }`)))
	w.Write("main.tf", strings.Replace(w.Read("main.tf"), `= "`+port(80)+` #"`, `= "ingress tcp 80 from ${terraform_data.late.output}"`, 1))
	wantText(t, w.Fails("apply", "-auto-approve"), "expected a remote", `rules["ssh"].remote_ip_prefix: it is blank`)
	if writes := env.Writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
}

// show saves a plan, and returns what a reviewer sees of it, which has no warnings.
func show(w *acctest.Workspace) string {
	w.Must("plan", "-out=saved")
	return w.Must("show", "saved")
}

func TestASavedPlanShowsEveryRuleThatItDeletes(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	ids := map[string]string{}
	for _, name := range []string{"fresh", "adopted", "imported", "shared"} {
		ids[name] = neutron.CreateGroup(name)
	}
	for i, name := range []string{"adopted", "imported", "shared"} {
		neutron.AddRules(ids[name], acctest.TCP(22, "10.0.0.0/8"), acctest.TCP(5432+i, "10.0.0.0/8"))
	}
	set := func(name string, more ...string) string {
		return acctest.ResourceBlock(rulesType, name, append(more, lines(ids[name], port(22)))...)
	}
	late := strings.Replace(set("fresh", exclusive), "allow = {", "allow = {\nout = \"egress any to ${terraform_data.late.output}\"", 1)
	config := func(sets ...string) []string {
		return append(sets, set("adopted", exclusive, `if_exists = "adopt"`), set("imported"), `resource "terraform_data" "late" { input = "::/0" }`)
	}
	w.Init(config(late, set("shared", "exclusive = false"))...)
	w.Write("import.tf", fmt.Sprintf("import {\nto = %s.imported\nid = %q\n}", rulesType, ids["imported"]))
	wantText(t, show(w), `"`+port(5432)+`" = "deleted"`, `"`+port(5433)+`" = "listed" -> "deleted"`, `"egress any to 0.0.0.0/0" = (known after apply)`)
	w.Must("apply", "saved")
	wantRules(t, neutron.Group(ids["fresh"]), "egress IPv6", "ingress IPv4 tcp 22 22 10.0.0.0/8")
	w.Must("plan", "-refresh-only", "-detailed-exitcode")

	w.Write("main.tf", config(late, set("shared", exclusive))...)
	wantText(t, show(w), `"`+port(5434)+`" = "kept" -> "deleted"`, `"egress any to ::/0" = "kept" -> "deleted"`)
	neutron.AddRules(ids["shared"], acctest.TCP(9999, "10.0.0.0/8"))
	w.Must("apply", "saved")
	wantRules(t, neutron.Group(ids["shared"]), "ingress IPv4 tcp 22 22 10.0.0.0/8", "ingress IPv4 tcp 9999 9999 10.0.0.0/8")
}

func TestAnExclusiveSetOnSomeonesGroupListsTheDefaultRulesThatItDeletes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	wantText(t, f.Apply(lines(f.id, port(22))).OK(t).Warnings, "default rules will be deleted", "- egress any to 0.0.0.0/0 - egress any to ::/0")
	wantText(t, f.Attribute("existing_rules"), `"egress any to 0.0.0.0/0":tftypes.String<"deleted">`, `"egress any to ::/0":tftypes.String<"deleted">`)
}

func TestAPlanHasOneLineForEachChangedLineAndTheDataSourceGivesThemBack(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	id, w := acctest.NeutronOf(t, env).CreateGroup("web"), acctest.NewWorkspace(t, env)
	config := func(office string) string {
		return acctest.ResourceBlock(rulesType, "web", exclusive, fmt.Sprintf(`security_group_id = %q
allow = {
  admin = "ingress tcp 22,6443 from 192.0.2.0/24,%s"
  peers = "ingress ipv6 any from self # the others"
}`, id, office))
	}
	w.Init(config("198.51.100.7"), `data "reconcile_security_group" "web" { id = `+rulesType+`.web.id }`,
		`output "allow" { value = jsonencode(data.reconcile_security_group.web.allow) }`)
	w.Apply()
	var pasted map[string]string
	if err := json.Unmarshal([]byte(w.Must("output", "-raw", "allow")), &pasted); err != nil || len(pasted) != 5 ||
		pasted["ingress_any_from_self_ipv6"] != "ingress ipv6 any from self # the others" {
		t.Errorf("the data source gives %q (%v)", pasted, err)
	}
	w.Write("main.tf", config("198.51.100.8"))
	if plan := show(w); len(regexp.MustCompile(`(?m)^ +[-+~] "`).FindAllString(plan, -1)) != 1 {
		t.Errorf("the plan is:\n%s", plan)
	}
}
