package sandboxtest

import (
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/quotas"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/neutron"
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

// OpenStackTLS is the Option for a new project, reached over TLS.
func OpenStackTLS(t testing.TB, env *Env) {
	t.Helper()
	backend := newProject(t)
	backend.secure = true
	env.openOpenStack(t, backend)
}

func newProject(t testing.TB) OpenStackBackend {
	t.Helper()
	shared, err := current.openStack()
	check(t, "OpenStack", err)
	backend := OpenStackBackend{Admin: shared.admin, Cloud: shared.Cloud}
	backend.Account, err = shared.NewMember(t.Context(), shared.admin)
	check(t, "OpenStack", err)
	backend.Clients, err = shared.SignIn(t.Context(), backend.Account)
	check(t, "OpenStack", err)
	return backend
}

func (e *Env) openOpenStack(t testing.TB, backend OpenStackBackend) {
	t.Helper()
	var err error
	backend.OpenStackAccess, err = e.front.OpenStack(backend.Cloud, backend.Account, backend.secure)
	check(t, "OpenStack", err)
	e.OpenStack = &backend
}

// SetQuota limits the project's security groups and rules. -1 is no limit.
func (o *OpenStackBackend) SetQuota(t testing.TB, groups, rules int) {
	t.Helper()
	limits := quotas.UpdateOpts{SecurityGroup: &groups, SecurityGroupRule: &rules}
	check(t, "setting the quota", quotas.Update(t.Context(), o.Admin.Network, o.ProjectID, limits).Err)
}

// AuthOptions signs the member in through the proxy.
func (o *OpenStackBackend) AuthOptions() gophercloud.AuthOptions {
	return gophercloud.AuthOptions{
		IdentityEndpoint: o.AuthURL, UserID: o.UserID, Password: o.Password, Scope: &gophercloud.AuthScope{ProjectID: o.ProjectID},
	}
}
