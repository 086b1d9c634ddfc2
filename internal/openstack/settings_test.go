package openstack_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/applicationcredentials"

	"terraform-provider-reconcile/internal/openstack"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

type source struct {
	settings  openstack.Settings
	variables []string
	// files are written to one folder, and OS_CLIENT_CONFIG_FILE names clouds.yaml there.
	files map[string]string
}

func (s source) connect(t *testing.T) *openstack.Connection {
	t.Helper()
	s.setUp(t)
	return connect(s.settings)
}

func (s source) setUp(t *testing.T) {
	t.Helper()
	for _, variable := range s.variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	folder := t.TempDir()
	t.Setenv("HOME", folder)
	t.Setenv("OS_CLIENT_CONFIG_FILE", filepath.Join(folder, "clouds.yaml"))
	for name, text := range s.files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEveryFormOfCredentialSignsIn(t *testing.T) {
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	access := env.OpenStack
	credential, err := applicationcredentials.Create(t.Context(), access.Identity, access.UserID, applicationcredentials.CreateOpts{Name: "ci"}).Extract()
	if err != nil {
		t.Fatal(err)
	}
	authURL, token := "OS_AUTH_URL="+access.AuthURL, "OS_TOKEN="+access.Identity.Token()
	entry := fmt.Sprintf("clouds:\n  prod:\n    region_name: %s\n    auth:\n      auth_url: %s\n      username: %s\n      project_name: %s\n",
		access.Region, access.AuthURL, access.Username, access.ProjectName)
	password := "      password: " + access.Password + "\n"

	for name, s := range map[string]source{
		"an openrc file": {variables: env.Environ()},
		"names, with no domain and no version": {variables: []string{
			"OS_AUTH_URL=" + strings.TrimSuffix(strings.TrimSuffix(access.AuthURL, "/"), "/v3"), "OS_USERNAME=" + access.Username,
			"OS_PASSWORD=" + access.Password, "OS_TENANT_NAME=" + access.ProjectName, "OS_ENDPOINT_TYPE=publicURL",
		}},
		"a token":                 {variables: []string{authURL, token}},
		"a token and its project": {variables: []string{authURL, token, "OS_USERNAME=ignored", "OS_PROJECT_ID=" + access.ProjectID}},
		"an application credential, beside a leftover password": {
			settings:  openstack.Settings{ApplicationCredential: openstack.Named{ID: credential.ID}},
			variables: []string{authURL, "OS_APPLICATION_CREDENTIAL_SECRET=" + credential.Secret, "OS_PASSWORD=leftover", "OS_PROJECT_NAME=leftover"},
		},
		"an application credential by name": {variables: []string{
			authURL, "OS_AUTH_TYPE=v3applicationcredential", "OS_USERNAME=" + access.Username,
			"OS_APPLICATION_CREDENTIAL_NAME=ci", "OS_APPLICATION_CREDENTIAL_SECRET=" + credential.Secret,
		}},
		"clouds.yaml, beside another cloud's variables": {
			settings: openstack.Settings{Cloud: "prod"}, files: map[string]string{"clouds.yaml": entry + password},
			variables: []string{"OS_CLOUD=other", "OS_PROJECT_ID=other", "OS_USER_ID=other", "OS_TOKEN=other"},
		},
		"clouds.yaml from Windows, and the password in a variable": {
			files:     map[string]string{"clouds.yaml": "\ufeff" + strings.ReplaceAll(entry, "\n", "\r\n")},
			variables: []string{"OS_CLOUD=prod", "OS_PASSWORD=" + access.Password},
		},
		"secure.yaml": {variables: []string{"OS_CLOUD=prod"}, files: map[string]string{
			"clouds.yaml": entry, "secure.yaml": "clouds:\n  prod:\n    auth:\n" + password,
		}},
		"an application credential beside its own project": {variables: []string{
			authURL, "OS_APPLICATION_CREDENTIAL_ID=" + credential.ID, "OS_APPLICATION_CREDENTIAL_SECRET=" + credential.Secret,
			"OS_PROJECT_NAME=" + access.ProjectName, "OS_PROJECT_DOMAIN_NAME=" + access.DomainName,
		}},
		"a region's own project": {variables: []string{"OS_CLOUD=prod"}, files: map[string]string{
			"clouds.yaml": strings.Replace(entry, "project_name: "+access.ProjectName, "project_name: other", 1) + password +
				fmt.Sprintf("    regions: [{name: %s, values: {auth: {project_name: %s}}}]\n", access.Region, access.ProjectName),
		}},
		"a federated entry, and a token in its place": {
			settings: openstack.Settings{Cloud: "prod", Token: access.Identity.Token()},
			files:    map[string]string{"clouds.yaml": entry + "      identity_provider: corp\n    auth_type: v3oidcpassword\n"},
		},
		"a profile": {variables: []string{"OS_CLOUD=prod"}, files: map[string]string{
			"clouds.yaml":        "clouds:\n  prod:\n    profile: vendor\n    auth:\n" + password,
			"clouds-public.yaml": strings.Replace(entry, "clouds:\n  prod:", "public-clouds:\n  vendor:", 1),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c := s.connect(t)
			if err := use(t, c); err != nil {
				t.Fatal(err)
			}
			want := "project " + access.ProjectID + " of region " + access.Region
			if scope, err := c.Scope(t.Context()); scope != want {
				t.Errorf("the scope is %q (%v), want %q", scope, err, want)
			}
		})
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	authURL := "OS_AUTH_URL=" + env.OpenStack.AuthURL
	with := func(variables ...string) source { return source{variables: append(env.Environ(), variables...)} }
	file := func(text string) source {
		return source{variables: []string{"OS_CLOUD=prod"}, files: map[string]string{"clouds.yaml": text}}
	}
	credential, err := applicationcredentials.Create(t.Context(), env.OpenStack.Identity, env.OpenStack.UserID, applicationcredentials.CreateOpts{Name: "ci"}).Extract()
	if err != nil {
		t.Fatal(err)
	}
	for want, s := range map[string]source{
		`the settings name another, "other"`: file(fmt.Sprintf("clouds: {prod: {auth_type: v3applicationcredential, auth: {auth_url: %q, "+
			"application_credential_id: %q, application_credential_secret: %q, project_name: other}}}", env.OpenStack.AuthURL, credential.ID, credential.Secret)),
		`projet_name of cloud "prod"`:       file("clouds: {prod: {auth: {projet_name: web}}}"),
		`has the profile "ovh"`:             file("clouds: {prod: {profile: ovh}}"),
		"in auth and another beside it":     file("clouds: {prod: {password: hunter2, auth: {password: other}}}"),
		"project_name is set twice":         file("clouds: {prod: {auth: {project_name: a, project-name: b}}}"),
		"interface must be a single value":  file("clouds: {prod: {interface: [internal, public]}}"),
		"an item of regions":                file("clouds: {prod: {regions: [{name: a, value: {}}]}}"),
		`the first of regions is "b"`:       file("clouds: {prod: {region_name: a, regions: [b, a]}}"),
		`regions has only ["a"]`:            {settings: openstack.Settings{Cloud: "prod", Region: "b"}, files: map[string]string{"clouds.yaml": "clouds: {prod: {regions: [a]}}"}},
		"{region_name} stands in":           with("OS_AUTH_URL=http://{region_name}.invalid", "OS_REGION_NAME="),
		"OS_INSECURE":                       with("OS_INSECURE=maybe"),
		"network_service_name":              with("OS_NETWORK_SERVICE_NAME=other"),
		"OS_AUTH_URL":                       {},
		"must be a URL":                     with("OS_AUTH_URL=keystone:5000"),
		"OS_PASSWORD":                       {variables: []string{authURL}},
		"OS_USERNAME":                       {variables: []string{authURL, "OS_PASSWORD=p"}},
		"OS_APPLICATION_CREDENTIAL_SECRET":  {variables: []string{authURL, "OS_APPLICATION_CREDENTIAL_ID=1"}},
		"cannot be renewed":                 {variables: []string{authURL, "OS_TOKEN=expired"}},
		"has no project":                    with("OS_PROJECT_ID=", "OS_PROJECT_NAME="),
		"v3oidcpassword":                    with("OS_AUTH_TYPE=v3oidcpassword"),
		"public in " + env.OpenStack.Region: with("OS_REGION_NAME=Atlantis"),
		"OS_CACERT":                         with("OS_CACERT=~/missing.pem"),
		"OS_CERT":                           with("OS_CERT=~/missing.pem"),
		"cannot read clouds.yaml":           {variables: []string{"OS_CLOUD=prod"}},
		`["dev"]`:                           file("clouds:\n  dev: {}\n"),
		"has no address":                    file("clouds:\n  prod:\n"),
		"line 3":                            file("clouds:\n  prod:\n    auth: hunter2\n"),
		"unknown anchor":                    file("clouds:\n  prod:\n    auth:\n      password: *hunter2\n"),
	} {
		t.Run(want, func(t *testing.T) {
			err := use(t, s.connect(t))
			if wantError(t, err, want); strings.Contains(fmt.Sprint(err), "hunter2") {
				t.Errorf("the error repeats what may be a password: %v", err)
			}
		})
	}
}
