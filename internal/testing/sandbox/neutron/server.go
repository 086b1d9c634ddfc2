// Package neutron runs real Keystone and Neutron on loopback, without root, agents or a message bus.
package neutron

import (
	"bytes"
	"context"
	"crypto/rand"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"text/template"

	"golang.org/x/sync/errgroup"

	"terraform-provider-reconcile/internal/testing/sandbox/process"
)

// Region is the cloud's one region.
const Region = "RegionOne"

//go:embed files
var files embed.FS

// Cloud is all that is needed to use a running Keystone and Neutron, from any process.
type Cloud struct {
	IdentityURL   string // without a version
	NetworkURL    string
	AdminPassword string
	RoleIDs       map[Role]string
	// Neutron is Neutron's major version.
	Neutron int
}

// Start runs both servers in group, with their files in dir. python has that major version of Neutron.
func Start(ctx context.Context, group *process.Group, python string, version int, dir string) (*Cloud, error) {
	ports, err := process.FreePorts(ctx, 2)
	if err != nil {
		return nil, err
	}
	cloud := &Cloud{
		IdentityURL:   fmt.Sprintf("http://127.0.0.1:%d", ports[0]),
		NetworkURL:    fmt.Sprintf("http://127.0.0.1:%d", ports[1]),
		AdminPassword: rand.Text(),
		Neutron:       version,
	}
	if err := errors.Join(cloud.writeSettings(dir, ports[1]), writeTokenKey(dir)); err != nil {
		return nil, err
	}

	env := []string{
		"PYTHONWARNINGS=ignore", "EVENTLET_NO_GREENDNS=yes",
		"OS_BOOTSTRAP_PASSWORD=" + cloud.AdminPassword,
		"OS_BOOTSTRAP_REGION_ID=" + Region,
		"OS_BOOTSTRAP_PUBLIC_URL=" + cloud.IdentityURL + "/v3",
	}
	starts, starting := errgroup.WithContext(ctx)
	starts.Go(func() error {
		if err := group.Serve(starting, process.Server{
			Name: "keystone", Command: []string{python, "launch.py", "keystone", strconv.Itoa(ports[0])},
			Dir: dir, Env: env, ReadyURL: cloud.IdentityURL + "/v3",
		}); err != nil {
			return err
		}
		return cloud.register(starting)
	})
	starts.Go(func() error {
		return group.Serve(starting, process.Server{
			Name: "neutron", Command: []string{python, "launch.py", "neutron" + strconv.Itoa(version), strconv.Itoa(ports[1])},
			Dir: dir, Env: env, ReadyURL: cloud.NetworkURL,
		})
	})
	if err := starts.Wait(); err != nil || !cloud.HasRuleTemplate() {
		return cloud, err
	}
	return cloud, cloud.seedRuleTemplate(ctx)
}

func (c *Cloud) writeSettings(dir string, neutronPort int) error {
	templates, err := template.ParseFS(files, "files/*")
	if err != nil {
		return err
	}
	values := struct {
		*Cloud
		Dir         string
		NeutronPort int
	}{c, dir, neutronPort}
	for _, file := range templates.Templates() {
		var text bytes.Buffer
		if err := file.Execute(&text, values); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, file.Name()), text.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func writeTokenKey(dir string) error {
	key := make([]byte, 32)
	_, _ = rand.Read(key)
	return errors.Join(
		os.Mkdir(filepath.Join(dir, "keys"), 0o700),
		os.WriteFile(filepath.Join(dir, "keys", "0"), base64.URLEncoding.AppendEncode(nil, key), 0o600),
	)
}
