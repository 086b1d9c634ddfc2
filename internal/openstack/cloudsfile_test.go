package openstack_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/openstack"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// folder holds files by name. "region" is the region that is asked for.
type folder map[string]string

func writtenClouds() []folder {
	const auth = "auth_url: 'https://a.invalid', username: ann, password: '{secret}', project_name: web"
	entry := func(text string) string { return "clouds: {prod: {" + text + "}}" }
	regions := entry("auth: {" + auth + "}, regions: [{name: one, values: {auth: {project_name: first}}}, two, " +
		"{name: three, values: {interface: internal, auth: {auth_url: 'https://{region_name}.invalid'}}}]")
	return []folder{
		{"clouds.yaml": regions},
		{"clouds.yaml": regions, "region": "two"},
		{"clouds.yaml": regions, "region": "three"},
		{"clouds.yaml": entry("auth: {" + auth + "}, region_name: 'one,two', network_endpoint_override: 'https://n.{region_name}.invalid'")},
		{"clouds.yaml": entry("auth: {" + auth + "}, region_name: [one, two], verify: /etc/ca.pem")},
		{"clouds.yaml": entry("auth: {" + auth + "}, verify: no, networks: [{name: public}]")},
		{"clouds.yaml": entry("auth: {" + auth + "}, insecure: 'true', verify: true, cacert: /etc/ca.pem")},
		{"clouds.yaml": entry("auth: {" + auth + "}, region-name: one, regions: [one, two]")},
		{"clouds.yaml": entry(auth)},
		{"clouds.yaml": entry("auth_type: v3token, auth: {auth-url: 'https://a.invalid', auth_token: abc, project-id: 1234}")},
		{"clouds.yaml": entry("auth_type: v3applicationcredential, auth: {auth_url: 'https://a.invalid', " +
			"application_credential_id: id, application_credential_secret: s}")},
		{"clouds.yaml": "clouds: {other: {}}", "secure.yaml": entry("auth: {" + auth + "}")},
		{"secure.yml": entry("auth: {" + auth + "}")},
		{"clouds.yaml": entry("cloud: vendor"), "clouds-public.yaml": "public-clouds: {vendor: {regions: [one, two], auth: {" + auth + "}}}"},
		{"clouds.yaml": "clouds:\n  base: &base\n    region_name: one\n    auth: &auth {" + auth + "}\n" +
			"  prod:\n    <<: *base\n    auth: {<<: *auth, project_name: db}\n"},
		{"clouds.json": "{\n\t\"clouds\": {\n\t\t\"prod\": {\"auth\": {\"auth_url\": \"https:\\/\\/a.invalid\", \"user_id\": \"u\", \"password\": \"p\\u00e4\\ud83d\\udd11\\\\/\"}}\n\t}\n}"},
	}
}

// randomCloud spreads keys over a profile, clouds.yaml, secure.yaml and a region's values, inside auth and beside it.
func randomCloud(random *rand.Rand) folder {
	const (
		inside = "username password project_name"
		either = "user_id project_id tenant_id tenant_name user_domain_id user_domain_name project_domain_id project_domain_name " +
			"domain_id domain_name default_domain_id"
		beside = "interface endpoint_type network_interface network_region_name network_endpoint_override network_service_name cacert"
	)
	authKeys, topKeys := strings.Fields(inside), strings.Fields(beside)
	for key := range strings.FieldsSeq(either) {
		if random.IntN(3) == 0 {
			topKeys = append(topKeys, key)
		} else {
			authKeys = append(authKeys, key)
		}
	}
	layer := func(name string, more ...string) string {
		some := func(keys []string) (pairs []string) {
			for _, key := range keys {
				if random.IntN(6) == 0 {
					pairs = append(pairs, fmt.Sprintf("%s: %s-%s", key, name, key))
				}
			}
			return pairs
		}
		return "{" + strings.Join(slices.Concat(more, some(topKeys), []string{"auth: {" + strings.Join(some(authKeys), ", ") + "}"}), ", ") + "}"
	}
	profile := "{auth: {auth_url: 'https://{region_name}.invalid', username: ann, password: p, project_name: web}, region_name: vendor}"
	regions := fmt.Sprintf("regions: [{name: one, values: %s}, {name: two, values: %s}]", layer("one"), layer("two"))
	return folder{
		"clouds-public.yaml": "public-clouds: {vendor: " + profile + "}",
		"clouds.yaml":        "clouds: {prod: " + layer("clouds", "profile: vendor", regions) + "}",
		"secure.yaml":        "clouds: {prod: " + layer("secure") + "}",
		"region":             []string{"", "one", "two"}[random.IntN(3)],
	}
}

func TestCloudsFilesAreReadAsOpenstacksdkReadsThem(t *testing.T) {
	python := sandboxtest.OpenStackPython(t)
	folders, random := writtenClouds(), rand.New(rand.NewPCG(1, 0))
	for range 100 {
		folders = append(folders, randomCloud(random))
	}
	var dirs []string
	for _, files := range folders {
		dir := t.TempDir()
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		dirs = append(dirs, dir)
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")

	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), python, append([]string{"testdata/resolve.py"}, dirs...)...)
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	var sdk struct {
		Options []string
		Clouds  []map[string]string
	}
	if err := cmp.Or(err, json.Unmarshal(printed, &sdk)); err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}

	for _, option := range sdk.Options {
		if !isListed(option) {
			t.Errorf("openstacksdk signs in with %s, which peerKeys lacks", option)
		}
	}
	for i, dir := range dirs {
		t.Chdir(dir)
		settings, err := openstack.Settings{Cloud: "prod", Region: folders[i]["region"]}.Resolve()
		if got := summary(settings); err != nil || !maps.Equal(got, sdk.Clouds[i]) {
			t.Errorf("of %q\n got %v (%v)\nwant %v", folders[i], got, err, sdk.Clouds[i])
		}
	}
}

func TestCloudsFilesAreFoundInOpenstacksdksOrder(t *testing.T) {
	root := t.TempDir()
	for variable, value := range map[string]string{"XDG_CONFIG_HOME": "user", "HOME": "home", "XDG_CONFIG_DIRS": "site:other"} {
		t.Setenv(variable, filepath.Join(root, value))
	}
	t.Chdir(root)
	for _, path := range []string{
		"site/openstack/clouds.yaml", "home/.config/openstack/clouds.yaml", "user/openstack/clouds.yaml", "clouds.json", "clouds.yml", "clouds.yaml",
	} {
		text := fmt.Appendf(nil, `{"clouds": {"prod": {"auth": {"project_name": %q}}}}`, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			t.Fatal(err)
		}
		if settings, err := (openstack.Settings{Cloud: "prod"}).Resolve(); settings.Project.Name != path {
			t.Errorf("read %q (%v), want %q", settings.Project.Name, err, path)
		}
	}
}
