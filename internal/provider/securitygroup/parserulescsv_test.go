package securitygroup_test

import (
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestASheetOpensOnlyTheRowsThatAreInForce(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	const header = "Direction,Protocol,Ports,Source,Enabled,Ticket\n"
	w.Write("rules.csv", header+"Inbound,TCP,8000 - 8100,10.1.0.0/16,yes,OPS-1\n#Inbound,TCP,22,0.0.0.0/0,yes,\nInbound,TCP,23,0.0.0.0/0,no,\n")
	w.Write("main.tf", example(t, "functions/parse_rules_csv/function.tf"))
	w.Must("init")
	w.Apply()
	wantRules(t, neutron.GroupsNamed("database")[0], "ingress IPv4 tcp 8000 8100 10.1.0.0/16")

	w.Write("rules.csv", header)
	wantText(t, w.Fails("plan"), "no rule is in force")
	w.Write("rules.csv", header+"Inbound,TCP,ssh,10.1.0.0/16,yes,\nInbound,TCP,22,0.0.0.0,yes,\n")
	wantText(t, w.Fails("plan"), `line 2, column "Ports": "ssh"`, `line 3, column "Source": "0.0.0.0"`)
}
