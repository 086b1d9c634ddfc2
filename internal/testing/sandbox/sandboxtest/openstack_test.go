package sandboxtest_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/attributestags"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/groups"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/rules"

	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func throughProxy(t *testing.T, env *sandboxtest.Env) *gophercloud.ServiceClient {
	t.Helper()
	provider := got(openstack.AuthenticatedClient(t.Context(), env.OpenStack.AuthOptions()))
	return got(openstack.NewNetworkV2(provider, gophercloud.EndpointOpts{}))
}

func TestEachIdentityHasItsOwnRights(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	group := got(groups.Create(t.Context(), env.OpenStack.Network, groups.CreateOpts{Name: "web"}).Extract())
	if len(group.Rules) != 2 {
		t.Errorf("a new group has the rules %v, want the two for egress", group.Rules)
	}
	for name, c := range map[string]struct {
		as                         *sandboxtest.Env
		sameProject, reads, writes bool
	}{
		"an admin":        {env.AsAdmin(t), false, true, true},
		"another project": {env.AsOtherProject(t), false, false, false},
		"a reader":        {env.AsReader(t), true, true, env.OpenStack.Cloud.Neutron == 21},
	} {
		client := throughProxy(t, c.as)
		readErr := groups.Get(t.Context(), client, group.ID).Err
		writeErr := groups.Update(t.Context(), client, group.ID, groups.UpdateOpts{Description: &name}).Err
		if (readErr == nil) != c.reads || (writeErr == nil) != c.writes || (c.as.OpenStack.ProjectID == env.OpenStack.ProjectID) != c.sameProject {
			t.Errorf("%s: reading gave %v, and writing %v", name, readErr, writeErr)
		}
	}
}

func TestQuirksChangeWhatNeutronAnswers(t *testing.T) {
	t.Parallel()
	env, ctx := sandboxtest.New(t, sandboxtest.OpenStack), t.Context()
	client := throughProxy(t, env)
	id := got(groups.Create(ctx, client, groups.CreateOpts{Name: "web"}).Extract()).ID
	rule := func(protocol rules.RuleProtocol) rules.CreateOpts {
		return rules.CreateOpts{SecGroupID: id, Direction: "ingress", EtherType: "IPv4", Protocol: protocol, RemoteIPPrefix: "0.0.0.0/0", Description: "kept"}
	}
	for _, hook := range []proxy.Hook{
		proxy.NoTagAPI, proxy.OnlyProtocolNumbers, proxy.BulkTimeout(1, false), proxy.FullPortRange, proxy.NullForAnyPrefix, proxy.NoRuleDescriptions,
	} {
		env.Intercept(hook)
	}

	for status, err := range map[int]error{
		http.StatusNotFound:       attributestags.Add(ctx, client, "security-groups", id, "tag").Err,
		http.StatusBadRequest:     rules.Create(ctx, client, rule("vrrp")).Err,
		http.StatusGatewayTimeout: rules.CreateBulk(ctx, client, []rules.CreateOpts{rule("112"), rule("udp")}).Err,
		http.StatusCreated:        rules.Create(ctx, client, rule("112")).Err,
	} {
		if (err == nil) != (status == http.StatusCreated) || err != nil && !gophercloud.ResponseCodeIs(err, status) {
			t.Errorf("got %v, want %d", err, status)
		}
	}
	if tcp := got(rules.Create(ctx, client, rule("tcp")).Extract()); tcp.PortRangeMax != 65535 || tcp.RemoteIPPrefix != "" || tcp.Description != "" {
		t.Errorf("the rule is reported as %+v", tcp)
	}
	if group := got(groups.Get(ctx, client, id).Extract()); group.Tags != nil || len(group.Rules) != 4 {
		t.Errorf("the group is reported as %+v", group)
	}
}

func TestLaggingReadsShowWhatWasThereBeforeTheWrites(t *testing.T) {
	t.Parallel()
	env, ctx := sandboxtest.New(t, sandboxtest.OpenStack), t.Context()
	client := throughProxy(t, env)
	old := got(groups.Create(ctx, client, groups.CreateOpts{Name: "old"}).Extract())
	names := func() string {
		var names []string
		for _, name := range []string{"old", "new"} {
			for _, group := range got(groups.ExtractGroups(got(groups.List(client, groups.ListOpts{Name: name}).AllPages(ctx)))) {
				names = append(names, group.Name)
			}
		}
		return strings.Join(names, " ")
	}

	remove := env.Intercept(proxy.LaggingReads(env.OpenStack.Cloud.NetworkURL, time.Hour))
	created := got(groups.Create(ctx, client, groups.CreateOpts{Name: "new"}).Extract())
	got(old, groups.Delete(ctx, client, old.ID).Err)
	if err := groups.Get(ctx, client, created.ID).Err; names() != "old" || !gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
		t.Errorf("the listing has %q, and reading the new group gave %v", names(), err)
	}
	remove()

	env.Intercept(proxy.LaggingReads(env.OpenStack.Cloud.NetworkURL, 0))
	got(groups.Create(ctx, client, groups.CreateOpts{Name: "old"}).Extract())
	if names() != "old new" {
		t.Errorf("once the lag has passed, the listing has %q", names())
	}
}
