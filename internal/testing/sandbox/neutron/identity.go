package neutron

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/endpoints"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/projects"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/roles"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/services"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/users"
)

// The one domain, of every user and project.
const (
	DomainID   = "default"
	DomainName = "Default"
)

// Role is one of Keystone's standard roles.
type Role string

// The roles. Neutron 21's default policy lets a reader write, and 26's does not.
const (
	RoleAdmin  Role = "admin"
	RoleMember Role = "member"
	RoleReader Role = "reader"
)

// Account is a user and the project in which it has a role.
type Account struct {
	Username    string
	UserID      string
	Password    string
	ProjectName string
	ProjectID   string
}

// Clients talk straight to the servers, and sign in again when their token expires.
type Clients struct {
	Identity *gophercloud.ServiceClient
	Network  *gophercloud.ServiceClient
}

// Admin is the cloud's administrator, without IDs.
func (c *Cloud) Admin() Account {
	return Account{Username: "admin", Password: c.AdminPassword, ProjectName: "admin"}
}

// SignIn returns an account's clients.
func (c *Cloud) SignIn(ctx context.Context, a Account) (Clients, error) {
	provider, err := openstack.AuthenticatedClient(ctx, gophercloud.AuthOptions{
		IdentityEndpoint: c.IdentityURL + "/v3",
		Username:         a.Username,
		Password:         a.Password,
		DomainID:         DomainID,
		Scope:            &gophercloud.AuthScope{ProjectName: a.ProjectName, DomainID: DomainID},
		AllowReauth:      true,
	})
	if err != nil {
		return Clients{}, fmt.Errorf("signing in to Keystone as %s: %w", a.Username, err)
	}
	return Clients{
		Identity: &gophercloud.ServiceClient{ProviderClient: provider, Type: "identity", Endpoint: c.IdentityURL + "/v3/"},
		Network: &gophercloud.ServiceClient{
			ProviderClient: provider, Type: "network", Endpoint: c.NetworkURL + "/", ResourceBase: c.NetworkURL + "/v2.0/",
		},
	}, nil
}

// NewMember makes a project and a user who is a member of it. admin holds the administrator's clients.
func (c *Cloud) NewMember(ctx context.Context, admin Clients) (Account, error) {
	return c.NewProject(ctx, admin, RoleMember)
}

// NewProject makes a project and a user who has a role in it.
func (c *Cloud) NewProject(ctx context.Context, admin Clients, role Role) (Account, error) {
	project, err := projects.Create(ctx, admin.Identity, projects.CreateOpts{Name: newName(), DomainID: DomainID}).Extract()
	if err != nil {
		return Account{}, fmt.Errorf("creating a project: %w", err)
	}
	return c.NewUser(ctx, admin, Account{ProjectName: project.Name, ProjectID: project.ID}, role)
}

// NewUser makes a user who has a role in another account's project.
func (c *Cloud) NewUser(ctx context.Context, admin Clients, beside Account, role Role) (Account, error) {
	account := Account{Username: newName(), Password: rand.Text(), ProjectName: beside.ProjectName, ProjectID: beside.ProjectID}
	user, err := users.Create(ctx, admin.Identity, users.CreateOpts{Name: account.Username, DomainID: DomainID, Password: account.Password}).Extract()
	if err != nil {
		return Account{}, fmt.Errorf("creating a user: %w", err)
	}
	account.UserID = user.ID
	return account, roles.Assign(ctx, admin.Identity, c.RoleIDs[role], roles.AssignOpts{UserID: user.ID, ProjectID: account.ProjectID}).ExtractErr()
}

func newName() string { return "sandbox-" + strings.ToLower(rand.Text()[:10]) }

// register puts Neutron in the catalog, and looks up the roles.
func (c *Cloud) register(ctx context.Context) error {
	admin, err := c.SignIn(ctx, c.Admin())
	if err != nil {
		return err
	}
	service, err := services.Create(ctx, admin.Identity, services.CreateOpts{Type: "network", Extra: map[string]any{"name": "neutron"}}).Extract()
	if err != nil {
		return fmt.Errorf("registering Neutron: %w", err)
	}
	if err := endpoints.Create(ctx, admin.Identity, endpoints.CreateOpts{
		Name: "neutron", ServiceID: service.ID, Availability: gophercloud.AvailabilityPublic, Region: Region, URL: c.NetworkURL,
	}).Err; err != nil {
		return fmt.Errorf("registering Neutron's endpoint: %w", err)
	}
	page, err := roles.List(admin.Identity, nil).AllPages(ctx)
	if err != nil {
		return fmt.Errorf("listing roles: %w", err)
	}
	found, err := roles.ExtractRoles(page)
	c.RoleIDs = map[Role]string{}
	for _, role := range found {
		c.RoleIDs[Role(role.Name)] = role.ID
	}
	return err
}
