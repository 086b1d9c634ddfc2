// Package sandboxtest gives Go tests the sandbox's backends.
//
//	func TestMain(m *testing.M) { sandboxtest.Main(m) }
//
//	func TestSomething(t *testing.T) {
//		t.Parallel()
//		env := sandboxtest.New(t, sandboxtest.Azure)
//		env.Intercept(proxy.At(2, proxy.LoseReply))
//		...
//	}
//
// Under `sandbox run` the tests use its servers. Otherwise each server starts when a test first asks for it.
// Under -short, as in `make unit`, a test that asks for a server, a CLI or another tool is skipped.
package sandboxtest

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"testing"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/neutron"
	"terraform-provider-reconcile/internal/testing/sandbox/pki"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

// suite is what the tests of one package share.
type suite struct {
	cert       pki.Certificate
	openStack  func() (cloud, error)
	kubernetes func() (*apiserver.Server, error)
}

type cloud struct {
	*neutron.Cloud
	admin neutron.Clients
}

var current *suite

// Main runs a package's tests without the cloud settings that they inherited, and then stops the servers that they
// started. SSL_CERT_FILE trusts every test's proxy.
func Main(m *testing.M) {
	servers, err := sandbox.NewServers()
	if err != nil {
		log.Fatal(err)
	}
	if current, err = newSuite(servers); err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	servers.Stop()
	os.Exit(status)
}

func newSuite(servers *sandbox.Servers) (*suite, error) {
	cert, err := pki.New(servers.Dir)
	if err != nil {
		return nil, err
	}
	enclosing, err := sandbox.Enclosing()
	if err != nil {
		return nil, err
	}
	ctx := context.Background() // the servers outlive the test that first asks for them
	return &suite{
		cert: cert,
		openStack: sync.OnceValues(func() (c cloud, err error) {
			if c.Cloud, err = attach(ctx, enclosing.OpenStack, enclosing.LeftOut[proxy.OpenStack], servers.StartOpenStack); err != nil {
				return c, err
			}
			c.admin, err = c.SignIn(ctx, c.Admin())
			return c, err
		}),
		kubernetes: sync.OnceValues(func() (*apiserver.Server, error) {
			return attach(ctx, enclosing.Kubernetes, enclosing.LeftOut[proxy.Kubernetes], servers.StartKubernetes)
		}),
	}, isolate(cert)
}

// errShort stands in for whatever -short does without.
var errShort = errors.New("-short runs no other program")

func attach[S any](ctx context.Context, running *S, leftOut string, start func(context.Context) (*S, error)) (*S, error) {
	switch {
	case testing.Short():
		return nil, errShort
	case running != nil:
		return running, nil
	case leftOut != "":
		return nil, fmt.Errorf("%w; the sandbox left it out: %s", sandbox.ErrUnavailable, leftOut)
	default:
		return start(ctx)
	}
}

func isolate(cert pki.Certificate) error {
	bundle, err := sandbox.WithSystemRoots(cert.CertFile)
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if sandbox.IsCloudSetting(name) || strings.HasPrefix(name, "RECONCILE_") || name == "TF_CLI_CONFIG_FILE" {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return errors.Join(err, os.Setenv("SSL_CERT_FILE", bundle), os.Setenv("CHECKPOINT_DISABLE", "1"))
}

// NeedsProgram skips, under -short, a test that is about to run a program of its own.
func NeedsProgram(t testing.TB, name string) {
	t.Helper()
	if testing.Short() {
		check(t, name, errShort)
	}
}

// Heavy skips, under -short, a test that keeps the Azure simulator busy for seconds.
func Heavy(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the sweeps and the full zones")
	}
}

// check ends the test on an error. What cannot be had on this system skips it, except in CI.
func check(t testing.TB, doing string, err error) {
	t.Helper()
	if errors.Is(err, errShort) || errors.Is(err, sandbox.ErrUnavailable) && !sandbox.InCI() {
		t.Skipf("%s: %v", doing, err)
	} else if err != nil {
		t.Fatalf("%s: %v", doing, err)
	}
}
