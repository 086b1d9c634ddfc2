package securitygroup_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/neutron"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestACloudWithNoTagAPIGetsAClearErrorAndKeepsNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.env.Intercept(proxy.NoTagAPI)
	group := f.resource(groupType)
	wantText(t, group.Apply(`name = "new"`).Errors, "has no tag API", `if_exists = "use"`)
	wantText(t, f.Apply(lines(f.id, port(22))).Errors, "has no tag API")
	if left := f.neutron.GroupsNamed("new"); len(left) > 0 || group.InState() || f.InState() {
		t.Errorf("%v are left, or a resource is in state", left)
	}
	wantRules(t, f.neutron.Group(f.id), "egress IPv4", "egress IPv6")
	group.Apply(`name = "web"`, `if_exists = "use"`).OK(t)
}

func TestAProtocolIsSentAsItIsWritten(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.env.Intercept(proxy.OnlyProtocolNumbers)
	f.Apply(ruleSet(f.id, `gre = { direction = "ingress", protocol = "47", remote_ip_prefix = "10.0.0.0/8" }`)).OK(t)
	wantText(t, f.Apply(lines(f.id, "ingress vrrp from 10.0.0.0/8")).Errors, "write the protocol as its number")
	f.Apply(lines(f.id, "ingress 112 from 10.0.0.0/8")).OK(t)
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 112 10.0.0.0/8")
}

func TestABatchThatTimesOutIsHalved(t *testing.T) {
	t.Parallel()
	for _, applied := range []bool{false, true} {
		f := newFixture(t)
		f.env.Intercept(proxy.BulkTimeout(12, applied))
		f.Apply(ruleSet(f.id, manyRules(40)...)).OK(t)
		var sizes []int
		for _, write := range f.ruleWrites() {
			if write.Method == http.MethodPost {
				sizes = append(sizes, strings.Count(string(write.Body), "direction"))
			}
		}
		if want := map[bool]string{false: "[40 20 10 10 10 10]", true: "[40]"}[applied]; fmt.Sprint(sizes) != want || len(f.ports()) != 40 {
			t.Errorf("the batches were %v, want %s, and there are %d rules", sizes, want, len(f.ports()))
		}
	}
}

func TestPortsFromZeroAreEveryPort(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.env.Intercept(proxy.FullPortRange)
	config := lines(f.id, "ingress tcp all from 10.0.0.0/8")
	f.Apply(config).OK(t)
	f.Plan(config).Did(t, acctest.NoOp)
}

func TestReadsThatLagAreWaitedFor(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.env.Intercept(proxy.LaggingReads(f.env.OpenStack.Cloud.NetworkURL, 3*time.Second))
	group := f.resource(groupType)
	group.Apply(`name = "new"`).OK(t)
	f.id = group.Attribute("id")
	a := f.team("a")
	a.apply(t, 22)
	a.plan(22).Did(t, acctest.NoOp)
	a.Destroy().OK(t)
	if f.wantPorts(t); len(f.neutron.GroupsNamed("new")) != 1 {
		t.Error("the group was made twice")
	}
}

func share(owner fixture, groupID string, with fixture) {
	policy := map[string]string{"object_type": "security_group", "object_id": groupID, "action": "access_as_shared", "target_tenant": with.env.OpenStack.ProjectID}
	owner.neutron.Do(http.MethodPost, "rbac-policies", map[string]any{"rbac_policy": policy}, nil)
}

func TestOnNeutron26(t *testing.T) {
	t.Parallel()
	cloud := sandboxtest.New(t, sandboxtest.PrivateNeutron26)
	for _, rule := range []neutron.TemplateRule{
		{Direction: "ingress", Ethertype: "IPv4", Protocol: "tcp", PortMin: 22, PortMax: 22, Prefix: "192.0.2.0/24", InOthers: true},
		{Direction: "ingress", Ethertype: "IPv4", RemoteGroup: "PARENT", InOthers: true},
	} {
		if err := neutron.AddTemplateRule(t.Context(), cloud.OpenStack.Admin, rule); err != nil {
			t.Fatal(err)
		}
	}
	for name, test := range map[string]func(*testing.T, fixture){
		"the operator's default rules count as default": operatorsDefaultRules,
		"an administrator's rule fails a destroy":       administratorsRule,
		"an administrator keeps a group in its project": groupOfAnotherProject,
		"a shared group can be used":                    sharedGroup,
		"a set fits beside 47 tags and not 48":          manyTags,
		"hidden referrers do not hide ours":             hiddenReferrers,
		"a reader can plan and is refused an apply":     reader,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, fixtureIn(t, cloud.AsOtherProject(t)))
		})
	}
}

func operatorsDefaultRules(t *testing.T, f fixture) {
	f.Apply(lines(f.id, port(443))).OK(t)
	wantRules(t, f.neutron.Group(f.id), "ingress IPv4 tcp 443 443 10.0.0.0/8")
	wantText(t, f.Attribute("existing_rules"), `"ingress any from self":tftypes.String<"deleted">`, `"ingress tcp 22 from 192.0.2.0/24":tftypes.String<"deleted">`)
	group := f.resource(groupType)
	group.Apply(`name = "closed"`, "delete_default_rules = true").OK(t)
	wantRules(t, f.neutron.Group(group.Attribute("id")))
}

func administratorsRule(t *testing.T, f fixture) {
	f.Apply(lines(f.id, port(22))).OK(t)
	admin := acctest.NeutronAdminOf(t, f.env)
	rule := admin.AddRules(f.id, acctest.TCP(9100, ""))[0]
	wantText(t, f.Destroy().Errors, "still open", "rule "+rule.ID, "Have an administrator delete them")
	admin.DeleteRules(rule)
	f.Destroy().OK(t)
	f.wantNoTags(t)
}

func groupOfAnotherProject(t *testing.T, f fixture) {
	admin, project := fixtureIn(t, f.env.AsAdmin(t)), f.env.OpenStack.ProjectID
	group, config := admin.resource(groupType), fmt.Sprintf("name = \"web\"\nproject_id = %q", project)
	group.Import(f.id).OK(t)
	wantText(t, group.Plan(`name = "web"`).Warnings, "is in another project", fmt.Sprintf("set project_id = %q", project))
	group.Apply(config).Did(t, acctest.Update)
	group.Plan(`name = "web"`).Did(t, acctest.NoOp)
	group.Destroy().OK(t)
	group.Apply(config).Did(t, acctest.Create)
	id := group.Attribute("id")
	if got := f.neutron.Group(id).Project; got != project || id == f.id {
		t.Errorf("the new group %s is in project %s", id, got)
	}
	// The project's own members can delete what the administrator's set made.
	admin.Apply(lines(id, port(22))).OK(t)
	f.neutron.DeleteRules(f.neutron.Group(id).Rules...)
	elsewhere := fmt.Sprintf("project_id = %q", admin.env.OpenStack.ProjectID)
	wantText(t, group.Plan(`name = "web"`, elsewhere).Errors, "already exists", admin.id)
	group.Plan(`name = "api"`, elsewhere).Did(t, acctest.Replace)

	addresses, config := admin.resource(addressesType), fmt.Sprintf("%s\nproject_id = %q", offices("192.0.2.7"), project)
	addresses.Apply(config).OK(t)
	addresses.Plan(config).Did(t, acctest.NoOp)
	if made := f.neutron.AddressGroupsNamed("offices"); len(made) != 1 {
		t.Errorf("the project has the address groups %v", made)
	}
}

func sharedGroup(t *testing.T, f fixture) {
	network := fixtureIn(t, f.env.AsOtherProject(t))
	id := network.neutron.CreateGroup("bastion")
	share(network, id, f)
	used := f.resource(groupType)
	if used.Apply(`name = "bastion"`, `if_exists = "use"`).OK(t); used.Attribute("id") != id || len(f.env.Writes()) > 0 {
		t.Errorf("it uses %s, want %s, and wrote %v", used.Attribute("id"), id, f.env.Writes())
	}
	used.Plan(`name = "bastion"`, `if_exists = "use"`).Did(t, acctest.NoOp)
	own := f.resource(groupType)
	if own.Apply(`name = "bastion"`).OK(t); own.Attribute("id") == id {
		t.Error("a resource that does not ask to use a group took the shared one")
	}
}

func manyTags(t *testing.T, f fixture) {
	f.neutron.Retag(f.id, nil, append(fillers(48), "reconcile_owner="+acctest.Owner+".abc")...)
	if errs := f.Apply(lines(f.id, port(22))).Errors; !strings.Contains(errs, "Neutron allows 50") || len(f.env.Writes()) > 0 {
		t.Errorf("it wrote %v, and said %s", f.env.Writes(), errs)
	}
	f.neutron.Retag(f.id, []string{"filler47"})
	f.Apply(lines(f.id, port(22))).OK(t)
}

func hiddenReferrers(t *testing.T, f fixture) {
	group, other := f.resource(groupType), fixtureIn(t, f.env.AsOtherProject(t))
	group.Apply(`name = "balancer"`).OK(t)
	id := group.Attribute("id")
	share(f, id, other)
	theirs := make([]acctest.Rule, 30)
	for i := range theirs {
		theirs[i] = acctest.TCP(i+1, "")
		theirs[i].RemoteGroup = id
	}
	theirs = other.neutron.AddRules(other.id, theirs...)
	// Pages are in the order of IDs, so ours is on a later one unless it is the least.
	var ours acctest.Rule
	for ours.ID == "" || !slices.ContainsFunc(theirs, func(rule acctest.Rule) bool { return rule.ID < ours.ID }) {
		f.neutron.DeleteRules(f.neutron.Group(f.id).Rules...)
		ours = f.neutron.AddRules(f.id, acctest.Rule{Direction: "ingress", RemoteGroup: id})[0]
	}
	f.env.Intercept(proxy.On(http.MethodGet, "security-group-rules", proxy.Before(func(request *proxy.Request) { request.Query.Set("limit", "1") })))
	wantText(t, group.Destroy().Errors, "rule "+ours.ID)
	f.neutron.DeleteRules(ours)
	other.neutron.DeleteRules(theirs...)
	group.Destroy().OK(t)
}

func reader(t *testing.T, f fixture) {
	config := lines(f.id, port(22))
	f.Apply(config).OK(t)
	f.Settings = acctest.SettingsFor(f.env.AsReader(t), acctest.Owner)
	f.Plan(config).Did(t, acctest.NoOp)
	wantText(t, f.Apply(lines(f.id, port(23))).Errors, "403")
	wantText(t, f.Destroy().Errors, "Could not destroy")
	f.wantPorts(t, 22)
}
