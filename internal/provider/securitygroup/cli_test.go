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
		`none = { protocol = "tcp" }`, `gone = null`)))
	output := w.Fails("validate")
	// OpenTofu shows the resource's first line for any path within a map.
	if !sandboxtest.IsOpenTofu() {
		wantText(t, output, `4: zero = {`)
	}
	wantText(t, output, `rules["zero"].port_range_min: 0 is not a port`, "opens the whole of 10.0.0.0/8", "give the UUID",
		`rules["none"].direction: every rule needs one`, `rules["gone"] is null`)
}

func TestTheExamplesMakeTheRulesThatTheyShow(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	of := func(name string) string { return example(t, "resources/"+rulesType+"/"+name) }
	w.Write("rules.csv", of("csv/rules.csv"))
	w.Write("rules.yaml", of("yaml/rules.yaml"))
	w.Init(of("resource.tf"), of("csv/main.tf"), of("yaml/main.tf"), of("prefixes/main.tf"))
	if output := w.Apply(); strings.Contains(output, "Warning") {
		t.Errorf("the examples draw a warning:\n%s", output)
	}
	web := neutron.GroupsNamed("web")[0]
	wantRules(t, web, "egress IPv4", "egress IPv6", "ingress IPv4 "+web.ID, "ingress IPv4 icmp 8 10.0.0.0/8", "ingress IPv4 tcp 443 443 0.0.0.0/0")
	wantRules(t, neutron.GroupsNamed("database")[0],
		"egress IPv6 udp 53 53 2001:db8::53/128", "ingress IPv4 tcp 5432 5432 10.1.0.0/16", "ingress IPv4 tcp 9100 9187 10.2.0.7/32")
	wantRules(t, neutron.GroupsNamed("cache")[0], "egress IPv4 10.0.0.0/8", "ingress IPv4 tcp 6379 6379 10.1.0.0/16")
	wantRules(t, neutron.GroupsNamed("bastion")[0],
		"ingress IPv4 tcp 22 22 192.0.2.0/24", "ingress IPv4 tcp 22 22 198.51.100.7/32", "ingress IPv6 tcp 22 22 2001:db8:1::/48")

	w.Write("rules.csv", "\ufeff"+strings.NewReplacer("\n", "\r\n", "name,", "Name ,", ",tcp,", ", TCP ,").Replace(of("csv/rules.csv"))+",,,,,,\r\n")
	w.WantEmptyPlan()
	w.Write("rules.yaml", strings.Replace(of("yaml/rules.yaml"), "remote_ip_prefix", "cidr", 1))
	wantText(t, w.Fails("plan"), "rules.yaml has unknown fields: cidr")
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
	ids := []string{neutron.CreateGroup("web"), neutron.GroupsNamed("default")[0].ID}
	neutron.Retag(ids[0], nil, "team=web")
	neutron.AddRules(ids[0], acctest.TCP(22, "10.0.0.5/24"), acctest.TCP(22, "10.0.0.0/24"),
		acctest.Rule{Direction: "ingress", Ethertype: "IPv6", Protocol: "1", Min: new(0), Description: `"quoted" ${text}`})

	w.Init(`provider "reconcile" {}`)
	if sandboxtest.IsOpenTofu() {
		for i, id := range ids {
			for _, kind := range []string{groupType, rulesType} {
				w.Write(fmt.Sprintf("%s%d.tf", kind, i), fmt.Sprintf("import {\nto = %s.r%d\nid = %q\n}", kind, i, id))
			}
		}
		w.Must("plan", "-generate-config-out=generated.tf")
	} else {
		for _, kind := range []string{groupType, rulesType} {
			w.Write(kind+".tfquery.hcl", example(t, "list-resources/"+kind+"/list-resource.tfquery.hcl"))
		}
		w.Must("query", "-generate-config-out=generated.tf")
	}
	wantText(t, w.Apply(), "4 imported, 0 added, 4 changed, 0 destroyed")
	w.WantEmptyPlan()
	for _, write := range env.Writes() {
		if !strings.Contains(write.Path, "/tags/reconcile_") {
			t.Errorf("the adoption wrote %s, from:\n%s", write, w.Read("generated.tf"))
		}
	}
}
