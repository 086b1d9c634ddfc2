package securitygroup_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

const someID = "3f1c9a52-7b0e-4d6a-9c58-1e2f3a4b5c6d"

func TestAKeyThatNoRuleHasIsAnErrorThatNamesIt(t *testing.T) {
	t.Parallel()
	d := acctest.NewDirect(t, `owner = "us"`, rulesType)
	for pair, want := range map[string]string{
		`action = "deny"`:           ". Neutron only allows",
		`cidr = "10.0.0.0/8"`:       ": you may mean remote_ip_prefix",
		`cidr = null`:               ": you may mean remote_ip_prefix",
		`remote_ip_prefx = "::/0"`:  ": you may mean remote_ip_prefix",
		`Protocol = "udp"`:          ": you may mean protocol",
		`port_range_maz = 23`:       ": you may mean port_range_max",
		`from_port = 22`:            ": you may mean port_range_min",
		`ip_version = 6`:            ": you may mean ethertype",
		`security_group_id = "web"`: ". The keys are direction, ethertype, protocol,",
	} {
		key, _, _ := strings.Cut(pair, " ")
		wantText(t, d.Plan(ruleSet(someID, tcp("ssh", 22, pair))).Errors, `rules["ssh"].`+key+": a rule has no such key"+want)
	}
}

func TestABlankThatWouldWidenARuleIsAnError(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for fields, want := range map[string]string{
		`remote_ip_prefix = ""`:                                      "remote_ip_prefix: it is blank: give it a value, or for every address",
		`remote_ip_prefix = null, remote_group_id = " "`:             "remote_group_id: it is blank",
		`remote_address_group_id = ""`:                               "remote_address_group_id: it is blank",
		`protocol = " ", remote_ip_prefix = "10.0.0.0/8"`:            "protocol: it is blank",
		`protocol = "tcp", port_range_min = ""`:                      "port_range_min: it is blank",
		`protocol = "tcp", port_range_max = ""`:                      "port_range_max: it is blank",
		`protocol = "icmp", port_range_min = 3, port_range_max = ""`: "port_range_max: it is blank: give it a value, or for every ICMP code",
	} {
		wantText(t, f.Apply(ruleSet(f.id, `r = { direction = "ingress", `+fields+" }")).Errors, `rules["r"].`+want)
	}
	if writes := f.env.Writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
	f.Apply(ruleSet(f.id,
		tcp("prefix", 22, `port_range_max = ""`, `ethertype = ""`, `remote_group_id = ""`, `remote_address_group_id = " "`, `description = ""`),
		`group = { direction = "ingress", protocol = null, remote_ip_prefix = "", remote_group_id = "`+f.id+`" }`)).OK(t)
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 "+f.id, "ingress IPv4 tcp 22 22 10.0.0.0/8")
}

func TestKeysThatAreUnknownInThePlanAreCheckedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	id, w := acctest.NeutronOf(t, env).CreateGroup("web"), acctest.NewWorkspace(t, env)
	w.Init(`resource "terraform_data" "late" { input = { direction = "ingress", protocol = "tcp", port_range_min = 22, action = "deny" } }`,
		acctest.ResourceBlock(rulesType, "entry", named("entry"), ruleSet(id, "one = terraform_data.late.output")),
		acctest.ResourceBlock(rulesType, "whole", named("whole"), `security_group_id = "`+id+`"`,
			"rules = jsondecode(jsonencode({ all = terraform_data.late.output }))"))
	w.Must("plan", "-out=saved")
	wantText(t, w.Fails("apply", "saved"), `rules["one"].action: a rule has no such key`, `rules["all"].action: a rule has no such key`)
	if writes := env.Writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
}

func TestRulesCanComeFromAVariableOrTheDataSourceAndAnEditShowsAlone(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	source, copied, typed := neutron.CreateGroup("source"), neutron.CreateGroup("copied"), neutron.CreateGroup("typed")
	neutron.AddRules(source, acctest.TCP(22, "10.0.0.0/8"), acctest.Rule{Direction: "ingress", Protocol: "icmp", Min: new(8), RemoteGroup: source})
	w.Init(`
variable "rules" {
  type = map(object({ direction = string, protocol = optional(string), port_range_min = optional(number), remote_ip_prefix = optional(string) }))
  default = {
    out = { direction = "egress" }
    web = { direction = "ingress", protocol = "TCP", port_range_min = 443, remote_ip_prefix = "10.0.0.0/8" }
  }
}
data "reconcile_security_group" "source" { name = "source" }
output "ssh" { value = data.reconcile_security_group.source.rules["ingress_tcp_22_from_10_0_0_0_8"].port_range_max == 22 }`,
		acctest.ResourceBlock(rulesType, "copied", exclusive, fmt.Sprintf("security_group_id = %q\nrules = data.reconcile_security_group.source.rules", copied)),
		acctest.ResourceBlock(rulesType, "typed", exclusive, fmt.Sprintf("security_group_id = %q\nrules = { for key, rule in var.rules : key => rule }", typed)))
	wantText(t, w.Apply(), "ssh = true")
	wantRules(t, neutron.Group(copied), neutron.Group(source).RuleLines()...)
	wantRules(t, neutron.Group(typed), "egress IPv4", "ingress IPv4 tcp 443 443 10.0.0.0/8")
	w.WantEmptyPlan()

	w.Write("main.tf", strings.Replace(w.Read("main.tf"), "443", "8443", 1))
	plan := show(w)
	if changed := regexp.MustCompile(`(?m)^ +[-+~] "\w+"`).FindAllString(plan, -1); !slices.Equal(strings.Fields(strings.Join(changed, " ")),
		[]string{"~", `"web"`, "~", `"port_range_min"`}) {
		t.Errorf("the plan is:\n%s", plan)
	}
}

func TestARespellingBesideAValueThatTurnsOutAsItWasWritesNothing(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	id, w := acctest.NeutronOf(t, env).CreateGroup("web"), acctest.NewWorkspace(t, env)
	config := func(revision int, remote string) []string {
		return []string{
			acctest.ResourceBlock("terraform_data", "port", fmt.Sprintf("input = 22\ntriggers_replace = %d", revision)),
			acctest.ResourceBlock(rulesType, "web", exclusive, ruleSet(id, `out = { direction = "egress", remote_ip_prefix = `+remote+" }",
				`ssh = { direction = "ingress", protocol = "tcp", port_range_min = terraform_data.port.output }`)),
		}
	}
	w.Init(config(1, "null")...)
	w.Apply()
	env.ResetRequests()
	w.Write("main.tf", config(2, `"0.0.0.0/0"`)...)
	w.Apply()
	w.Write("main.tf", config(2, "null")...)
	w.WantEmptyPlan()
	w.Must("apply", "-auto-approve", "-refresh=false")
	if writes := env.Writes(); len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
}

func TestARuleThatNoConfigurationCouldGiveDoesNotFailAPlanThatIgnoresIt(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	id := neutron.CreateGroup("web")
	w.Init(acctest.ResourceBlock(rulesType, "web", exclusive, ruleSet(id, tcp("ssh", 22)), "lifecycle { ignore_changes = [rules] }"))
	w.Apply()
	neutron.AddRules(id, acctest.Rule{Direction: "ingress", Protocol: "udp", Prefix: "10.0.0.0/8"})
	env.Intercept(proxy.After(func(_ *proxy.Request, reply *proxy.Response) {
		reply.Body = bytes.ReplaceAll(reply.Body, []byte(`"udp"`), []byte(`"unheard-of"`))
	}))
	w.Apply()
	wantRules(t, neutron.Group(id), "ingress IPv4 tcp 22 22 10.0.0.0/8", "ingress IPv4 udp 10.0.0.0/8")
}
