package sandboxtest

import (
	"crypto/rand"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

// Env is one test's backends, behind a proxy of its own: Requests, Writes and Intercept concern this test alone.
// A backend that was not asked for is nil.
type Env struct {
	*proxy.Proxy
	Azure      *AzureBackend
	OpenStack  *OpenStackBackend
	Kubernetes *KubernetesBackend

	front *sandbox.Front
}

// Option adds a backend to an Env.
type Option func(testing.TB, *Env)

// New sets backends up for the length of the test.
func New(t testing.TB, backends ...Option) *Env {
	t.Helper()
	if current == nil {
		t.Fatal("this package needs: func TestMain(m *testing.M) { sandboxtest.Main(m) }")
	}
	env := &Env{Proxy: proxy.New(nil)}
	t.Cleanup(env.Close)
	var err error
	env.front, err = sandbox.NewFront(env.Proxy, current.cert, t.TempDir())
	check(t, "starting the proxy", err)
	env.front.ReuseTokens = true
	for _, add := range backends {
		add(t, env)
	}
	return env
}

// Fork puts a second proxy in front of the same simulator, project and server, for a second client whose requests
// are logged and intercepted apart.
func (e *Env) Fork(t testing.TB) *Env {
	t.Helper()
	fork := New(t)
	if e.Azure != nil {
		fork.openAzure(t, *e.Azure)
	}
	if e.OpenStack != nil {
		fork.openOpenStack(t, *e.OpenStack)
	}
	if e.Kubernetes != nil {
		fork.openKubernetes(t, *e.Kubernetes)
	}
	return fork
}

// Environ gives the settings of the backends as NAME=value, to add to a command's environment.
func (e *Env) Environ() []string {
	var env []string
	if e.Azure != nil {
		env = append(env, e.Azure.Environ()...)
	}
	if e.OpenStack != nil {
		env = append(env, e.OpenStack.Environ()...)
	}
	if e.Kubernetes != nil {
		env = append(env, e.Kubernetes.Environ()...)
	}
	return env
}

// UniqueName adds a random suffix to prefix, for an object on a server that tests share.
func UniqueName(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:8]) }
