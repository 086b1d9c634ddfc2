package acctest

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// NameResolver is a DNSNameResolver for www.example.com.
type NameResolver struct{ KubeObject }

// NewNameResolver returns a resolver in a namespace of its own.
func NewNameResolver(t *testing.T, env *sandboxtest.Env) Object {
	t.Helper()
	return NameResolverIn(t, env, env.Kubernetes.NewNamespace(t))
}

// NameResolverIn returns a resolver in the given namespace.
func NameResolverIn(t testing.TB, env *sandboxtest.Env, namespace string) NameResolver {
	resolvers := schema.GroupVersionResource{Group: "network.openshift.io", Version: "v1alpha1", Resource: "dnsnameresolvers"}
	return NameResolver{NewKubeObject(t, env, resolvers, "DNSNameResolver", namespace, sandboxtest.UniqueName("www"))}
}

// Arguments implements Object.
func (r NameResolver) Arguments(content Content) string {
	return fmt.Sprintf(`
  namespace = %q
  name      = %q
  dns_name  = "WWW.example.com"
  labels    = { content = %q }
`, r.Namespace, r.Name, content)
}

// ImportID implements Object.
func (r NameResolver) ImportID() string { return r.Namespace + "/" + r.Name }

// Plant implements Object.
func (r NameResolver) Plant(content Content, marker string) {
	r.t.Helper()
	r.Create(`{metadata: {labels: {content: %s, %s}}, spec: {name: www.example.com.}}`, content, markerLabel(marker))
}

// Fill implements Object.
func (r NameResolver) Fill(content Content) {
	r.t.Helper()
	r.Patch(`{metadata: {labels: {content: %s}}}`, content)
}

// Inspect implements Object.
func (r NameResolver) Inspect() Snapshot {
	r.t.Helper()
	resolver := r.Get()
	if resolver == nil {
		return Snapshot{}
	}
	snapshot := kubeSnapshot(resolver)
	snapshot.Content = Content(resolver.GetLabels()["content"])
	if name := fieldOf(resolver, "spec", "name"); name != `"www.example.com."` {
		snapshot.Content = Content("the DNS name " + name)
	}
	return snapshot
}

// PlantBystander implements Object.
func (r NameResolver) PlantBystander(marker string) Object {
	r.t.Helper()
	other := NameResolverIn(r.t, r.env, r.Namespace)
	other.Plant(First, marker)
	return other
}
