package kubernetes_test

import (
	"fmt"
	"sync"
	"testing"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

func TestAResolversNameIsComparedByMeaning(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	resolver, resource := acctest.NameResolverIn(t, env, env.Kubernetes.NewNamespace(t)), direct(t, env, "dns_name_resolver")
	address := fmt.Sprintf("namespace = %q\nname = %q", resolver.Namespace, resolver.Name)
	equal(t, "warnings", resource.Apply(address, `dns_name = "*.Example.COM"`).Did(t, acctest.Create).Warnings, "")
	equal(t, "spec.name", resolver.Field("spec", "name"), `"*.example.com."`)
	resource.Plan(address, `dns_name = "*.example.com."`).Did(t, acctest.NoOp)
	resource.Plan(address, `dns_name = "www.example.com"`).Did(t, acctest.Replace)
}

func TestAResolverInOVNsNamespaceIsWarnedOf(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	resource := direct(t, env, "dns_name_resolver")
	const ovn, rest = `namespace = "openshift-ovn-kubernetes"`, "name = \"www\"\ndns_name = \"www.example.com\""
	mentions(t, resource.Plan(ovn, rest).Did(t, acctest.Create).Warnings, "OVN-Kubernetes will delete")
	resource.Apply(fmt.Sprintf("namespace = %q", env.Kubernetes.NewNamespace(t)), rest).OK(t)
	must(t, apiserver.Admin{Interface: env.Kubernetes.Client}.AddNamespace(t.Context(), "openshift-ovn-kubernetes"))
	mentions(t, resource.Plan(ovn, rest).Did(t, acctest.Replace).Warnings, "OVN-Kubernetes will delete")
}

func TestTheDataSourceWaitsForAddressesAndSortsThem(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	namespace := env.Kubernetes.NewNamespace(t)
	acctest.NameResolverIn(t, env, namespace).Plant(acctest.First, "them.claim")
	source := func(name, dnsName, more string) string {
		return fmt.Sprintf("data \"reconcile_dns_name_resolver\" %q {\n namespace = %q\n dns_name = %q\n %s\n}\n", name, namespace, dnsName, more)
	}
	// The operator starts only once the data source has seen the resolver without addresses.
	startOperator := sync.OnceFunc(func() { standIns(t, env, standin.Scope{Namespace: namespace}, (*standin.Group).Resolver) })
	env.Intercept(proxy.On("", "dnsnameresolvers", proxy.After(func(*proxy.Request, *proxy.Response) { startOperator() })))

	workspace := acctest.NewWorkspace(t, env)
	workspace.Init(source("www", "WWW.Example.com", "wait_for_addresses = true"), `
locals { it = data.reconcile_dns_name_resolver.www }
output "seen" { value = "${local.it.owner}: ${join(" ", local.it.ipv4_addresses)}; ${join(" ", local.it.ipv6_addresses)}; ${local.it.addresses[2]}" }`)
	mentions(t, workspace.Must("plan"), "them: 192.0.2.9 192.0.2.10; 2001:db8::9 2001:db8::10; 2001:db8::9")

	acctest.NameResolverIn(t, env, namespace).Plant(acctest.First, "")
	failing := acctest.NameResolverIn(t, env, namespace)
	failing.Create(`{spec: {name: gone.invalid.}}`)
	workspace.Write("main.tf", source("twice", "www.example.com", ""), source("none", "api.example.com", ""),
		source("failing", "gone.invalid", "wait_for_addresses = true\nwait_timeout = \"3s\""))
	mentions(t, workspace.Fails("plan"), "2 resolvers have that DNS name", "no DNSNameResolver has that DNS name", "or it has never resolved")
}

func TestAResolverWhoseLookupsFailSaysSo(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	resolver, resource := acctest.NameResolverIn(t, env, env.Kubernetes.NewNamespace(t)), direct(t, env, "dns_name_resolver")
	standIns(t, env, standin.Scope{Namespace: resolver.Namespace}, (*standin.Group).Resolver)
	arguments := fmt.Sprintf("namespace = %q\nname = %q\ndns_name = \"flaky.example.com\"", resolver.Namespace, resolver.Name)
	resource.Apply(arguments).Did(t, acctest.Create)
	resolver.Await(func(found *kube.Object) bool { return found.Object["status"] != nil })
	resource.Apply(arguments).Did(t, acctest.NoOp)
	mentions(t, resource.Attribute("status"), "its addresses may be out of date", "Degraded is True (SERVFAIL)")
}

func TestASecondResolverForANameInANamespaceIsWarnedOf(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	namespace := env.Kubernetes.NewNamespace(t)
	first, second := acctest.NameResolverIn(t, env, namespace), acctest.NameResolverIn(t, env, namespace)
	workspace := acctest.NewWorkspace(t, env)
	workspace.Init(acctest.ResourceBlock("reconcile_dns_name_resolver", "first", first.Arguments(acctest.First)),
		acctest.ResourceBlock("reconcile_dns_name_resolver", "second", second.Arguments(acctest.First)))
	mentions(t, workspace.Must("plan"), "would have several resolvers for www.example.com.")

	first.Plant(acctest.First, "")
	mentions(t, direct(t, env, "dns_name_resolver").Plan(second.Arguments(acctest.First)).Warnings, "has the same DNS name as "+first.Name)
	equal(t, "warnings elsewhere", direct(t, env, "dns_name_resolver").Plan(acctest.NewNameResolver(t, env).Arguments(acctest.First)).Warnings, "")
}
