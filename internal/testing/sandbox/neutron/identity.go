package neutron

import (
	"context"
	"crypto/rand"
	"errors"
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
	name := "sandbox-" + strings.ToLower(rand.Text()[:10])
	account := Account{Username: name, Password: rand.Text(), ProjectName: name}
	project, err := projects.Create(ctx, admin.Identity, projects.CreateOpts{Name: name, DomainID: DomainID}).Extract()
	if err != nil {
		return Account{}, fmt.Errorf("creating a project: %w", err)
	}
	user, err := users.Create(ctx, admin.Identity, users.CreateOpts{Name: name, DomainID: DomainID, Password: account.Password}).Extract()
	if err != nil {
		return Account{}, fmt.Errorf("creating a user: %w", err)
	}
	account.UserID, account.ProjectID = user.ID, project.ID
	return account, roles.Assign(ctx, admin.Identity, c.MemberRoleID, roles.AssignOpts{UserID: user.ID, ProjectID: project.ID}).ExtractErr()
}

// register puts Neutron in the catalog, and looks up the member role.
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
	page, err := roles.List(admin.Identity, roles.ListOpts{Name: "member"}).AllPages(ctx)
	if err != nil {
		return fmt.Errorf("listing roles: %w", err)
	}
	found, err := roles.ExtractRoles(page)
	if len(found) != 1 {
		return errors.Join(errors.New("found no member role in Keystone"), err)
	}
	c.MemberRoleID = found[0].ID
	return nil
}
