package acctest

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

// DRHub is a test's own part of the hub. Ramen answers for the names that it hands out: the real operator if the
// sandbox runs it, and otherwise a stand-in.
type DRHub struct {
	t      testing.TB
	env    *sandboxtest.Env
	prefix string
}

// NewDRHub starts with no cluster.
func NewDRHub(t testing.TB, env *sandboxtest.Env) DRHub {
	hub := DRHub{t: t, env: env, prefix: "test-" + sandboxtest.UniqueName("dr")}
	if !env.Kubernetes.Server.RealRamen {
		operator := standin.NewGroup(env.Kubernetes.Client, standin.Scope{Prefix: hub.prefix})
		operator.Ramen()
		t.Cleanup(operator.Stop)
	}
	return hub
}

// Name returns a name that ends as given.
func (h DRHub) Name(suffix string) string { return h.prefix + "-" + suffix }

// Join returns a managed cluster, whose DRCluster does not exist yet. Those with the same storage make a metro pair.
func (h DRHub) Join(suffix, storage string) DRCluster {
	h.t.Helper()
	cluster := DRCluster{NewKubeObject(h.t, h.env, DRClusters, "DRCluster", "", h.Name(suffix)), h}
	cluster.must(apiserver.Admin{Interface: h.env.Kubernetes.Client}.JoinCluster(h.t.Context(), cluster.Name, storage))
	h.t.Cleanup(cluster.Remove)
	return cluster
}

// Cluster is Join with a validated DRCluster that is nobody's.
func (h DRHub) Cluster(suffix, storage string) DRCluster {
	h.t.Helper()
	cluster := h.Join(suffix, storage)
	cluster.Plant(First, "")
	return cluster
}

// Policy returns a policy that does not exist yet.
func (h DRHub) Policy(suffix string, one, other DRCluster) DRPolicy {
	return drPolicyNamed(h.t, h.env, h.Name(suffix), one.Name, other.Name)
}

// Validated makes the policy as nobody's, and waits until Ramen has classified its storage.
func (p DRPolicy) Validated(interval string) DRPolicy {
	p.t.Helper()
	p.Create(`{spec: {drClusters: [%s, %s], schedulingInterval: %q}}`, p.Clusters[0], p.Clusters[1], interval)
	p.Await(func(policy *unstructured.Unstructured) bool {
		return fieldOf(policy, "status", "sync", "peerClasses")+fieldOf(policy, "status", "async", "peerClasses") != ""
	})
	return p
}

// Holds returns a function for [KubeObject.Await] that waits for a condition to be true at the current generation.
func Holds(conditionType string) func(*unstructured.Unstructured) bool {
	return func(object *unstructured.Unstructured) bool {
		if object == nil {
			return false
		}
		condition, _ := kube.CurrentCondition(object, conditionType)
		return condition.True()
	}
}
