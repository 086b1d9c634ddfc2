package sandboxtest

import (
	"fmt"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/quotas"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/neutron"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

// OpenStackBackend is a project of the test's own, with no quotas, and a member of it.
type OpenStackBackend struct {
	sandbox.OpenStackAccess
	// Clients are the member's, and Admin the administrator's. Both bypass the proxy.
	neutron.Clients
	Admin neutron.Clients
	Cloud *neutron.Cloud

	secure bool
}

// OpenStack is the Option for a new project, reached over plain HTTP.
func OpenStack(t testing.TB, env *Env) {
	t.Helper()
	env.openOpenStack(t, newProject(t))
}

// FreshTokens, before an Option for OpenStack, has Keystone issue a token for each sign-in, even for one that it has just seen.
func FreshTokens(_ testing.TB, env *Env) { env.front.ReuseTokens = false }

// OpenStackTLS is the Option for a new project, reached over TLS.
func OpenStackTLS(t testing.TB, env *Env) {
	t.Helper()
	backend := newProject(t)
	backend.secure = true
	env.openOpenStack(t, backend)
}

// PrivateNeutron26 is the Option for a project on a Neutron 26 of the test's own, whatever the sandbox runs. It is
// for a test that changes the whole cloud, such as its rule template, and takes some seconds to start.
func PrivateNeutron26(t testing.TB, env *Env) {
	t.Helper()
	NeedsProgram(t, "Neutron")
	servers, err := sandbox.NewServers()
	check(t, "OpenStack", err)
	t.Cleanup(servers.Stop)
	private, err := servers.StartOpenStackRelease(t.Context(), toolbox.Neutron26)
	check(t, "OpenStack", err)
	admin, err := private.SignIn(t.Context(), private.Admin())
	check(t, "OpenStack", err)
	env.openOpenStack(t, OpenStackBackend{Admin: admin, Cloud: private}.inNewProject(t, neutron.RoleMember))
}

// OpenStackPython returns a Python that has the openstacksdk of the sandbox's Debian release.
func OpenStackPython(t testing.TB) string {
	t.Helper()
	NeedsProgram(t, "openstacksdk")
	python, err := toolbox.OpenStackPython(t.Context())
	if err != nil {
		check(t, "openstacksdk", fmt.Errorf("%w: %w", sandbox.ErrUnavailable, err))
	}
	return python
}

// AsAdmin forks the Env for an administrator of the cloud, who signs in to another project.
func (e *Env) AsAdmin(t testing.TB) *Env {
	t.Helper()
	return e.forkAs(t, e.OpenStack.inNewProject(t, neutron.RoleAdmin))
}

// AsOtherProject forks the Env for a member of another project.
func (e *Env) AsOtherProject(t testing.TB) *Env {
	t.Helper()
	return e.forkAs(t, e.OpenStack.inNewProject(t, neutron.RoleMember))
}

// AsReader forks the Env for a reader of the same project.
func (e *Env) AsReader(t testing.TB) *Env {
	t.Helper()
	account, err := e.OpenStack.Cloud.NewUser(t.Context(), e.OpenStack.Admin, e.OpenStack.Account, neutron.RoleReader)
	check(t, "OpenStack", err)
	return e.forkAs(t, e.OpenStack.as(t, account))
}

func (e *Env) forkAs(t testing.TB, backend OpenStackBackend) *Env {
	t.Helper()
	other := *e
	other.OpenStack = &backend
	return other.Fork(t)
}

func newProject(t testing.TB) OpenStackBackend {
	t.Helper()
	shared, err := current.openStack()
	check(t, "OpenStack", err)
	return OpenStackBackend{Admin: shared.admin, Cloud: shared.Cloud}.inNewProject(t, neutron.RoleMember)
}

func (o OpenStackBackend) inNewProject(t testing.TB, role neutron.Role) OpenStackBackend {
	t.Helper()
	account, err := o.Cloud.NewProject(t.Context(), o.Admin, role)
	check(t, "OpenStack", err)
	return o.as(t, account)
}

func (o OpenStackBackend) as(t testing.TB, account neutron.Account) OpenStackBackend {
	t.Helper()
	clients, err := o.Cloud.SignIn(t.Context(), account)
	check(t, "OpenStack", err)
	o.Account, o.Clients = account, clients
	return o
}

func (e *Env) openOpenStack(t testing.TB, backend OpenStackBackend) {
	t.Helper()
	var err error
	backend.OpenStackAccess, err = e.front.OpenStack(backend.Cloud, backend.Account, backend.secure)
	check(t, "OpenStack", err)
	e.OpenStack = &backend
}

// SetQuota limits the project's security groups and rules. -1 is no limit.
func (o OpenStackBackend) SetQuota(t testing.TB, groups, rules int) {
	t.Helper()
	limits := quotas.UpdateOpts{SecurityGroup: &groups, SecurityGroupRule: &rules}
	check(t, "setting the quota", quotas.Update(t.Context(), o.Admin.Network, o.ProjectID, limits).Err)
}

// AuthOptions signs the member in through the proxy.
func (o OpenStackBackend) AuthOptions() gophercloud.AuthOptions {
	return gophercloud.AuthOptions{
		IdentityEndpoint: o.AuthURL, UserID: o.UserID, Password: o.Password, Scope: &gophercloud.AuthScope{ProjectID: o.ProjectID},
	}
}
