package securitygroup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func example(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "examples", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestValidatePointsAtTheFieldThatIsWrong(t *testing.T) {
	t.Parallel()
	w := acctest.NewWorkspace(t, sandboxtest.New(t))
	w.Init(acctest.ResourceBlock(rulesType, "web", ruleSet("web",
		`zero = { direction = "ingress", protocol = "tcp", port_range_min = 0 }`,
		`bits = { direction = "ingress", remote_ip_prefix = "10.1.2.3/8" }`,
		`none = { protocol = "tcp" }`, `gone = null`, tcp("deny", 22, `action = "deny"`))))
	output := w.Fails("validate")
	// OpenTofu shows the resource's first line for any path within a map.
	if !sandboxtest.IsOpenTofu() {
		wantText(t, output, `4: zero = {`)
	}
	wantText(t, output, `rules["zero"].port_range_min: 0 is not a port`, "opens the whole of 10.0.0.0/8", "give the UUID",
		`rules["none"].direction: every rule needs one`, `rules["gone"] is null`, `rules["deny"].action: a rule has no such key`)
}

func TestTheExamplesMakeTheRulesThatTheyShow(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	of := func(name string) string { return example(t, "resources/"+rulesType+"/"+name) }
	w.Write("rules.csv", example(t, "functions/parse_rules_csv/rules.csv"))
	w.Write("function.tf", example(t, "functions/parse_rules_csv/function.tf"))
	w.Write("main.tf", of("resource.tf"), of("objects/main.tf"), of("kubernetes/main.tf"), example(t, "resources/reconcile_address_group/resource.tf"))
	w.Must("init")
	if output := w.Apply(); strings.Contains(output, "Warning") {
		t.Errorf("the examples draw a warning:\n%s", output)
	}
	named := func(name string) acctest.Group { return neutron.GroupsNamed(name)[0] }
	wantRules(t, named("web"), "egress IPv4", "egress IPv6", "ingress IPv4 "+named("web").ID, "ingress IPv4 icmp 8 10.0.0.0/8",
		"ingress IPv4 tcp 443 443 0.0.0.0/0", "ingress IPv4 tcp 80 80 0.0.0.0/0", "ingress IPv6 tcp 443 443 ::/0", "ingress IPv6 tcp 80 80 ::/0")
	wantRules(t, named("database"), "egress IPv6 udp 53 53 2001:db8::53/128", "ingress IPv4 tcp 5432 5432 10.1.0.0/16",
		"ingress IPv4 tcp 9100 9100 10.2.0.7/32", "ingress IPv4 tcp 9187 9187 10.2.0.7/32")
	wantRules(t, named("cache"), "egress IPv4 10.0.0.0/8", "ingress IPv4 tcp 6379 6379 10.1.0.0/16")
	wantRules(t, named("bastion"), "ingress IPv4 tcp 22 22 192.0.2.0/24", "ingress IPv4 tcp 22 22 198.51.100.7/32", "ingress IPv6 tcp 22 22 2001:db8:1::/48")
	wantText(t, strings.Join(named("k8s-workers").RuleLines(), ";"), "tcp 10250 10250 "+named("k8s-control-plane").ID, "tcp 30000 32767 "+named("k8s-balancer").ID)

	// Another team's state shares the group.
	team := acctest.NewWorkspace(t, env)
	team.Init(of("shared/main.tf"))
	team.Apply()
	wantText(t, strings.Join(named("web").RuleLines(), ";"), "tcp 9100 9100 10.2.0.0/24")

	w.Write("rules.csv", "\ufeffDatabase rules\r\n"+strings.NewReplacer("\n", "\r\n", "name,", "Name ,", ",tcp,", ", TCP ,").Replace(w.Read("rules.csv"))+",,,,,\r\n")
	w.WantEmptyPlan()
	w.Write("rules.csv", strings.Replace(w.Read("rules.csv"), "10.1.0.0/16", "", 1))
	wantText(t, w.Fails("plan"), `line 3, column "remote": a blank cell gives no remote`)

	w.Write("rules.csv", example(t, "functions/parse_rules_csv/rules.csv"))
	wantText(t, w.Fails("destroy", "-auto-approve"), `the rule set "monitoring" of group web is owned by "monitoring"`)
	team.Must("destroy", "-auto-approve")
	w.Must("destroy", "-auto-approve")
	if left := neutron.GroupsNamed("k8s-workers"); len(left)+len(neutron.AddressGroupsNamed("offices")) > 0 {
		t.Errorf("%v or the address group is left", left)
	}
}

func TestGroupsThatReferToEachOtherComeAndGo(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	w.Init(`
resource "reconcile_security_group" "this" {
  for_each = toset(["a", "b"])
  name     = each.key
}
resource "reconcile_security_group_rules" "this" {
  for_each          = { a = "b", b = "a" }
  security_group_id = reconcile_security_group.this[each.key].id
  rules             = { other = { direction = "ingress", remote_group_id = reconcile_security_group.this[each.value].id } }
}
data "reconcile_security_group" "by_id" { id = reconcile_security_group_rules.this["a"].id }
data "reconcile_security_group" "by_name" { name = "default" }
output "found" {
  value = [for g in [data.reconcile_security_group.by_id, data.reconcile_security_group.by_name] :
    "${g.name}: ${coalesce(g.owner, "nobody")}, ${coalesce(g.rules_owner, "nobody")}, ${length(g.rules)}"]
}`)
	wantText(t, w.Apply(), "a: test-owner, test-owner, 1", "default: nobody, nobody, 4")
	a, b := neutron.GroupsNamed("a")[0], neutron.GroupsNamed("b")[0]
	wantRules(t, a, "ingress IPv4 "+b.ID)
	wantRules(t, b, "ingress IPv4 "+a.ID)
	w.Must("destroy", "-auto-approve")
	if left := append(neutron.GroupsNamed("a"), neutron.GroupsNamed("b")...); len(left) > 0 {
		t.Errorf("%v are left", left)
	}

	twins := []string{neutron.CreateGroup("bastion"), neutron.CreateGroup("bastion")}
	w.Write("main.tf", example(t, "data-sources/"+groupType+"/data-source.tf"))
	wantText(t, w.Fails("plan"), twins...)
}

func TestAQueryCountsTheRulesOfAnothersGroupAsTheirs(t *testing.T) {
	t.Parallel()
	if sandboxtest.IsOpenTofu() {
		return // It has no query command.
	}
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	ids := map[string]string{"ours": neutron.CreateGroup("web"), "unmarked": neutron.CreateGroup("web"), "others": neutron.CreateGroup("web")}
	neutron.Retag(ids["ours"], nil, "reconcile_rules_owner="+acctest.Owner+".abc")
	neutron.Retag(ids["others"], nil, "reconcile_owner=them.abc")
	w.Init(`provider "reconcile" {}`)
	for filter := range ids {
		w.Write("find.tfquery.hcl", fmt.Sprintf("list %q \"found\" {\nprovider = reconcile\nconfig { ownership = %q }\n}", rulesType, filter))
		found := w.Must("query")
		for ownership, id := range ids {
			if strings.Contains(found, id) != (ownership == filter) {
				t.Errorf("the set that is %s is %s, and a query for %s found:\n%s", ownership, id, filter, found)
			}
		}
	}
}

func TestGeneratedConfigurationOnlyAdopts(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	ids := []string{neutron.CreateGroup("web"), neutron.GroupsNamed("default")[0].ID, neutron.CreateGroup("")}
	neutron.Retag(ids[0], nil, "team=web", "kubernetes.io/cluster, shared")
	// The state that made this set is lost.
	lost := acctest.NewDirect(t, acctest.SettingsFor(env, acctest.Owner), rulesType)
	lost.Apply(lines(ids[0], "ingress tcp 9100 from 10.0.0.0/8", "egress any to ::/0"), named("monitoring")).OK(t)
	imports := map[string][]string{
		groupType: ids, rulesType: append([]string{ids[0] + "/monitoring"}, ids...),
		addressesType: {neutron.CreateAddressGroup(acctest.AddressGroup{Description: "No name", Addresses: []string{"2001:db8::/32"}})},
	}
	env.ResetRequests()
	neutron.AddRules(ids[0], acctest.TCP(22, "10.0.0.5/24"), acctest.TCP(22, "10.0.0.0/24"),
		acctest.Rule{Direction: "ingress", Ethertype: "IPv6", Protocol: "1", Min: new(0), Description: `"quoted" ${text}`})

	w.Init(`provider "reconcile" {}`)
	if sandboxtest.IsOpenTofu() {
		for kind, ids := range imports {
			for i, id := range ids {
				w.Write(fmt.Sprintf("%s%d.tf", kind, i), fmt.Sprintf("import {\nto = %s.r%d\nid = %q\n}", kind, i, id))
			}
		}
		w.Must("plan", "-generate-config-out=generated.tf")
	} else {
		for kind := range imports {
			w.Write(kind+".tfquery.hcl", fmt.Sprintf("list %q \"all\" {\nprovider = reconcile\n}", kind))
		}
		wantText(t, w.Must("query", "-generate-config-out=generated.tf"), `the rule set "monitoring" of group web`, "the rule set of group default")
	}
	wantText(t, w.Apply(), "8 imported, 0 added, 8 changed, 0 destroyed")
	w.WantEmptyPlan()
	generated := w.Read("generated.tf")
	if count := strings.Count(strings.Join(strings.Fields(generated), " "), "exclusive = false"); count != 1 {
		t.Errorf("%d sets are shared, want 1:\n%s", count, generated)
	}
	for _, write := range env.Writes() {
		marks := strings.Contains(write.Path, "/tags/reconcile_") || strings.HasSuffix(write.Path, imports[addressesType][0])
		if !marks && string(write.Body) != readFromPrimary {
			t.Errorf("the adoption wrote %s, from:\n%s", write, generated)
		}
	}
}
