package securitygroup_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestADestroyDeletesNoRuleOfAGroupThatIsOnAPort(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	config := []string{lines(f.id, port(22)), `timeouts { delete = "2s" }`}
	f.Apply(config[0]).OK(t)
	portID := f.neutron.AttachPort(f.id, "web-1")
	wantText(t, f.PlanDestroy().OK(t).Warnings, "Rules of a group that is in use will be deleted", portID+" (web-1)")

	f.Apply(config...).OK(t)
	f.env.ResetRequests()
	if errs := f.Destroy().Errors; len(f.env.Writes()) > 0 || errs == "" {
		t.Fatalf("the destroy wrote %v, and said %q", f.env.Writes(), errs)
	}

	f.Apply(config[0], `on_destroy = "detach"`).OK(t)
	f.Destroy().OK(t)
	f.wantPorts(t, 22)

	f.Apply(config[0], `if_exists = "adopt"`).OK(t)
	plan := f.PlanDestroy()
	f.env.Intercept(proxy.On(http.MethodGet, "/ports", proxy.At(2, proxy.Before(func(*proxy.Request) {
		f.wantPorts(t, 22)
		f.neutron.Do(http.MethodDelete, "ports/"+portID, nil, nil)
	}))))
	f.ApplyPlan(t.Context(), plan).OK(t)
	f.wantPorts(t)
}

func TestADestroyLeavesARuleThatItsPlanDidNotShow(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Apply(lines(f.id, port(22))).OK(t)
	f.neutron.AddRules(f.id, acctest.TCP(23, ""))
	plan := f.PlanDestroy()
	f.neutron.AddRules(f.id, acctest.TCP(24, ""))
	f.ApplyPlan(t.Context(), plan).OK(t)
	f.wantPorts(t, 24)
}

func TestARenamedResourceIsRefusedAndMovedWritesNothing(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	id, w := acctest.NeutronOf(t, env).CreateGroup("web"), acctest.NewWorkspace(t, env)
	w.Init(acctest.ResourceBlock(rulesType, "before", lines(id, port(22)), exclusive))
	w.Apply()
	w.Write("main.tf", acctest.ResourceBlock(rulesType, "after", lines(id, port(22)), exclusive))
	wantText(t, w.Fails("plan"), "add a moved block")
	env.ResetRequests()
	w.Write("moved.tf", fmt.Sprintf("moved {\nfrom = %s.before\nto = %[1]s.after\n}", rulesType))
	if w.Apply(); len(env.Writes()) > 0 {
		t.Errorf("the move wrote %v", env.Writes())
	}
}

func TestAnEntryOfRulesThatIsUnknownIsNamedInThePlan(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	id, w := acctest.NeutronOf(t, env).CreateGroup("web"), acctest.NewWorkspace(t, env)
	w.Init(acctest.ResourceBlock("terraform_data", "rule", `input = { direction = "egress", protocol = "any", remote_ip_prefix = "10.0.0.0/8" }`),
		acctest.ResourceBlock(rulesType, "web", `security_group_id = "`+id+`"`, exclusive, "rules = { later = terraform_data.rule.output }"))
	wantText(t, w.Apply(), `+ "later" = (known after apply)`)
	w.WantEmptyPlan()
}

func TestAGroupIDThatIsUnknownInThePlanReplacesTheSetOnlyIfItDiffers(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	web, api := neutron.CreateGroup("web"), neutron.CreateGroup("api")
	config := func(name string, revision int) string {
		return fmt.Sprintf(`resource "terraform_data" "first" { input = %d }
data "reconcile_security_group" "this" {
  name       = %q
  depends_on = [terraform_data.first]
}
`, revision, name) + acctest.ResourceBlock(rulesType, "this", exclusive, "security_group_id = data.reconcile_security_group.this.id", fmt.Sprintf("allow = { ssh = %q }", port(22)))
	}
	w.Init(config("web", 1))
	w.Apply()
	env.ResetRequests()
	w.Write("main.tf", config("web", 2))
	if w.Apply(); len(env.Writes()) > 0 {
		t.Errorf("the group is the same, and the apply wrote %v", env.Writes())
	}

	w.Write("main.tf", config("api", 3))
	if wantText(t, w.Fails("apply", "-auto-approve"), "has to be replaced"); len(env.Writes()) > 0 {
		t.Errorf("the plan showed an update, and the apply wrote %v", env.Writes())
	}
	w.Apply()
	w.WantEmptyPlan()
	wantRules(t, neutron.Group(api), "ingress IPv4 tcp 22 22 10.0.0.0/8")
	if old := neutron.Group(web); len(old.Rules)+len(old.Tags) > 0 {
		t.Errorf("the old group is left as %+v", old)
	}
	w.Write("main.tf", config("web", 3))
	wantText(t, w.Must("plan"), "must be replaced")
}

func TestAGroupIsNotDeletedFromUnderAPausedSet(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	w := acctest.NewWorkspace(t, env)
	const groupType = "reconcile_security_group"
	group := func(label string) string {
		return acctest.ResourceBlock(groupType, label, fmt.Sprintf("name = %q", label))
	}
	set := func(on string, more ...string) string {
		return acctest.ResourceBlock(rulesType, "this", append(more, "security_group_id = "+groupType+"."+on+".id",
			`allow = { sql = "ingress tcp 5432 from group ${`+groupType+`.web.id}" }`)...)
	}
	w.Init(group("db"), group("web"), set("db"))
	w.Apply()
	w.Write("main.tf", group("db"), group("web"), set("db", "paused = true"))
	w.Apply()

	env.ResetRequests()
	const refusal = "A paused object would be deleted with another"
	for replaced, says := range map[string]string{"db": "cannot be replaced while it is paused", "web": refusal} {
		wantText(t, w.Fails("apply", "-auto-approve", "-replace="+groupType+"."+replaced), says)
	}
	w.Write("main.tf", group("new"), group("web"), set("new", "paused = true"))
	wantText(t, w.Fails("apply", "-auto-approve"), refusal, "paused = false")
	// During a pause, the rules are not those of the configuration.
	spare := strings.Replace(set("db", "paused = true"), ".web.id", ".spare.id", 1)
	w.Write("main.tf", group("db"), group("web"), group("spare"), spare)
	w.Apply()
	env.ResetRequests()
	w.Write("main.tf", group("db"), group("spare"), spare)
	wantText(t, w.Fails("apply", "-auto-approve"), refusal)
	w.Write("main.tf", group("db"), group("web"), set("db", "paused = true"))
	w.Must("plan")
	if len(env.Writes()) > 0 {
		t.Errorf("the refused runs wrote %v", env.Writes())
	}

	w.Write("main.tf", group("db"), group("web"), set("db"))
	w.Apply()
	w.Write("main.tf", group("db"), group("spare"), strings.Replace(spare, "paused = true", "", 1))
	wantText(t, w.Fails("apply", "-auto-approve"), "while a resource still needs it", "in an earlier apply")
	w.Write("web.tf", group("web"))
	w.Apply()
	w.Write("web.tf")
	wantText(t, w.Apply(), "0 added, 0 changed, 1 destroyed")
	w.WantEmptyPlan()
}

func TestAnApplyDoesNotSayThatItDeletesARuleWhichItsPlanDidNotShow(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	id := neutron.CreateGroup("web")
	w.Init(acctest.ResourceBlock(rulesType, "web", lines(id, port(22)), exclusive))
	w.Apply()
	w.Write("main.tf", acctest.ResourceBlock(rulesType, "web", lines(id, port(23)), exclusive))
	w.Must("plan", "-out=saved")
	neutron.AddRules(id, acctest.TCP(5432, ""))
	if output := w.Must("apply", "saved"); strings.Contains(output, "will be deleted") {
		t.Errorf("the rule stays, and the apply said:\n%s", output)
	}
	wantText(t, w.Must("plan"), "added outside Terraform will be deleted", "tcp 5432")
}

func TestAMoveThatFailsLeavesNoDefaultRuleUnderIgnoreChanges(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	neutron, w := acctest.NeutronOf(t, env), acctest.NewWorkspace(t, env)
	web, api := neutron.CreateGroup("web"), neutron.CreateGroup("api")
	config := func(id string) string {
		return acctest.ResourceBlock("terraform_data", "group", fmt.Sprintf("input = %q", id)) + acctest.ResourceBlock(rulesType, "this", exclusive,
			"security_group_id = terraform_data.group.output", fmt.Sprintf("allow = { ssh = %q }", port(22)), "lifecycle {\nignore_changes = [allow]\n}")
	}
	w.Init(config(web))
	w.Apply()
	w.Write("main.tf", config(api))
	wantText(t, w.Fails("apply", "-auto-approve"), "has to be replaced")
	remove := env.Intercept(proxy.On(http.MethodPost, "/security-group-rules", proxy.Status(http.StatusBadRequest)))
	wantText(t, w.Fails("apply", "-auto-approve"), "injected fault")
	remove()
	wantText(t, w.Apply(), `"egress any to 0.0.0.0/0" = "kept" -> "deleted"`)
	wantRules(t, neutron.Group(api), "ingress IPv4 tcp 22 22 10.0.0.0/8")
	w.WantEmptyPlan()
}
