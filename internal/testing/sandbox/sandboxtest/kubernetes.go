package sandboxtest

import (
	"testing"

	"k8s.io/client-go/dynamic"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
)

// KubernetesBackend is a kube-apiserver, and its administrator's access.
type KubernetesBackend struct {
	sandbox.KubernetesAccess
	// Client is the administrator's, and bypasses the proxy.
	Client dynamic.Interface
	Server *apiserver.Server

	front *sandbox.Front
}

// Kubernetes is the Option for the server that all tests share, so a test must use names and clusters of its own.
func Kubernetes(t testing.TB, env *Env) {
	t.Helper()
	server, err := current.kubernetes()
	check(t, "Kubernetes", err)
	env.openKubernetes(t, newKubernetes(t, server))
}

// KubernetesWithoutRamen is [Kubernetes] for a test that a real Ramen would disturb. Beside one, it gets a hub of its own.
func KubernetesWithoutRamen(t testing.TB, env *Env) {
	t.Helper()
	server, err := current.kubernetes()
	check(t, "Kubernetes", err)
	if !server.RealRamen {
		Kubernetes(t, env)
		return
	}
	BareKubernetes(t, env)
	env.Kubernetes.MakeHub(t)
}

// BareKubernetes is the Option for a server of the test's own, with no CRDs. It takes several seconds to start.
func BareKubernetes(t testing.TB, env *Env) {
	t.Helper()
	NeedsProgram(t, "kube-apiserver")
	servers, err := sandbox.NewServers()
	check(t, "Kubernetes", err)
	t.Cleanup(servers.Stop)
	server, err := servers.StartBareKubernetes(t.Context())
	check(t, "Kubernetes", err)
	env.openKubernetes(t, newKubernetes(t, server))
}

func newKubernetes(t testing.TB, server *apiserver.Server) KubernetesBackend {
	t.Helper()
	admin, err := server.Admin()
	check(t, "Kubernetes", err)
	return KubernetesBackend{Client: admin.Interface, Server: server}
}

func (e *Env) openKubernetes(t testing.TB, backend KubernetesBackend) {
	t.Helper()
	var err error
	backend.KubernetesAccess, err = e.front.Kubernetes(backend.Server)
	check(t, "Kubernetes", err)
	backend.front = e.front
	e.Kubernetes = &backend
}

func (k *KubernetesBackend) admin() apiserver.Admin { return apiserver.Admin{Interface: k.Client} }

// MakeHub gives a bare server the CRDs, and the clusters east, west and north.
func (k *KubernetesBackend) MakeHub(t testing.TB) {
	t.Helper()
	check(t, "Kubernetes", sandbox.MakeHub(t.Context(), k.Server))
}

// NewNamespace makes a namespace with a unique name.
func (k *KubernetesBackend) NewNamespace(t testing.TB) string {
	t.Helper()
	name := UniqueName("test")
	check(t, "Kubernetes", k.admin().AddNamespace(t.Context(), name))
	return name
}

// NewCluster makes a namespace, a ManagedCluster and a DRCluster, under a unique name that starts with prefix.
func (k *KubernetesBackend) NewCluster(t testing.TB, prefix string) string {
	t.Helper()
	name := UniqueName(prefix)
	check(t, "Kubernetes", k.admin().AddCluster(t.Context(), name))
	return name
}

// NewUser returns access, through the proxy, for a user who may do what rules allow and no more.
func (k *KubernetesBackend) NewUser(t testing.TB, rules ...apiserver.Rule) sandbox.KubernetesAccess {
	t.Helper()
	token, err := k.admin().AddUser(t.Context(), UniqueName("user"), rules...)
	check(t, "Kubernetes", err)
	access, err := k.front.KubernetesAs(k.Host, token)
	check(t, "Kubernetes", err)
	return access
}
