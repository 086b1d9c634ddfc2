package kubernetes_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube/drpolicy"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

const othersWork = `{spec: {workload: {manifests: [{apiVersion: v1, kind: Namespace, metadata: {name: theirs}}]}}}`

// plantOthersPolicy makes a policy on the same clusters, as a tool that knows nothing of the works would.
func plantOthersPolicy(t testing.TB, env *sandboxtest.Env, one, other, interval string) acctest.DRPolicy {
	policy := acctest.DRPolicyOn(t, env, one, other)
	policy.Create(`{spec: {drClusters: [%s, %s], schedulingInterval: %q}}`, one, other, interval)
	return policy
}

func protect(t testing.TB, env *sandboxtest.Env, policy acctest.DRPolicy, application string) acctest.KubeObject {
	placement := acctest.NewKubeObject(t, env, acctest.DRPlacementControls, "DRPlacementControl", policy.Clusters[0], application)
	placement.Create(`{spec: {drPolicyRef: {name: %s}, placementRef: {name: here}, pvcSelector: {}}}`, policy.Name)
	t.Cleanup(placement.Remove)
	return placement
}

func writes(env *sandboxtest.Env) string {
	var all []string
	for _, write := range env.Writes() {
		for _, resource := range []string{"drpolicies", "manifestworks", "privatednszones", "dnsnameresolvers"} {
			if strings.Contains(write.Path, resource) && !write.Query.Has("dryRun") && write.Status < http.StatusBadRequest {
				all = append(all, write.Method+" "+resource)
			}
		}
	}
	return strings.Join(all, ", ")
}

func TestAWorkStaysWhileAnyonesPolicyNamesItsCluster(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := newPolicy(t, env)
	policy.Plant(acctest.First, "us.claim")
	plantOthersPolicy(t, env, policy.Clusters[0], "elsewhere", "1h")

	_, err := policyRun(env.Kubernetes.KubernetesAccess).Destroy(t.Context(), policyRequest(policy))
	must(t, err)
	equal(t, "roles", [2]bool{policy.HasRoles(0), policy.HasRoles(1)}, [2]bool{true, false})
	equal(t, "writes, with the finalizer last", writes(env), "DELETE drpolicies, DELETE manifestworks, PATCH drpolicies")
}

func TestATerminatingPolicyKeepsAWorkOnlyWhileItIsInUse(t *testing.T) {
	t.Parallel()
	for _, inUse := range []bool{true, false} {
		env := sandboxtest.New(t, sandboxtest.Kubernetes)
		policy := newPolicy(t, env)
		policy.Plant(acctest.First, "us.claim")
		other := plantOthersPolicy(t, env, policy.Clusters[0], policy.Clusters[1], "1h")
		other.Patch(`{metadata: {finalizers: [example.com/hold]}}`)
		other.Delete()
		if inUse {
			protect(t, env, other, "shop")
		}
		_, err := policyRun(env.Kubernetes.KubernetesAccess).Destroy(t.Context(), policyRequest(policy))
		must(t, err)
		equal(t, "roles", policy.HasRoles(0), inUse)
	}
}

func TestAWorkIsRestoredForAPolicyThatAppearsDuringItsDelete(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := newPolicy(t, env)
	policy.Plant(acctest.First, "us.claim")
	env.Intercept(proxy.On(http.MethodDelete, "manifestworks", proxy.At(1, proxy.Before(func(*proxy.Request) {
		plantOthersPolicy(t, env, policy.Clusters[0], "elsewhere", "1h")
	}))))

	_, err := policyRun(env.Kubernetes.KubernetesAccess).Destroy(t.Context(), policyRequest(policy))
	must(t, err)
	equal(t, "roles", [2]bool{policy.HasRoles(0), policy.HasRoles(1)}, [2]bool{true, false})
	mentions(t, writes(env), "DELETE manifestworks, POST manifestworks")
}

func TestOthersWorksAndRamensClustersAreLeftAlone(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := newPolicy(t, env)
	policy.Roles(0).Create(othersWork)
	acctest.Work(t, env, policy.Clusters[1], "ramen-dr-cluster").Create(othersWork)

	run, request := policyRun(env.Kubernetes.KubernetesAccess), policyRequest(policy)
	created, err := run.Create(t.Context(), request)
	must(t, err)
	request.Record = created.Record
	refreshed, err := run.Refresh(t.Context(), request)
	must(t, err)
	equal(t, "action", refreshed.Decision.Action, engine.ActionNothing)
	_, err = run.Destroy(t.Context(), request)
	must(t, err)
	equal(t, "writes", writes(env), "POST drpolicies, PATCH drpolicies, DELETE drpolicies, PATCH drpolicies")
}

func TestMissingAndEditedWorksAndALostFinalizerAreDrift(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := newPolicy(t, env)
	policy.Plant(acctest.First, "us.claim")
	policy.Patch(`{metadata: {finalizers: [example.com/hold], labels: {theirs: a}, annotations: {note: b}}}`)
	policy.Roles(0).Remove()
	policy.Roles(1).Patch(othersWork)
	policy.Roles(1).Patch(`{metadata: {labels: {theirs: c}}}`)

	run := policyRun(env.Kubernetes.KubernetesAccess)
	refreshed, err := run.Refresh(t.Context(), policyRequest(policy))
	must(t, err)
	mentions(t, fmt.Sprint(refreshed.Decision.Changes), "finalizers: missing",
		policy.Clusters[0]+"/ramendr-roles: missing", policy.Clusters[1]+"/ramendr-roles: is edited")
	equal(t, "changes", len(refreshed.Decision.Changes), 3)

	_, err = run.Update(t.Context(), policyRequest(policy))
	must(t, err)
	equal(t, "content", policy.Inspect().Content, acctest.First)
	equal(t, "finalizers", policy.Field("metadata", "finalizers"), fmt.Sprintf(`["example.com/hold",%q]`, drpolicy.Finalizer))
	equal(t, "annotations", policy.Field("metadata", "annotations"), `{"note":"b"}`)
	equal(t, "others' labels", policy.Field("metadata", "labels", "theirs")+policy.Roles(1).Field("metadata", "labels", "theirs"), `"a""c"`)
}

func TestACutAcquireIsFinishedThoughTheWorksExist(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.KubernetesWithoutRamen)
	first := newPolicy(t, env)
	first.Plant(acctest.First, "them.claim")
	second := acctest.DRPolicyOn(t, env, first.Clusters[0], first.Clusters[1])
	heal := env.Intercept(proxy.On(http.MethodPatch, "manifestworks", proxy.Status(http.StatusBadRequest)))
	_, err := policyRun(env.Kubernetes.KubernetesAccess).Create(t.Context(), policyRequest(second))
	failsWith(t, err, "giving cluster "+first.Clusters[0]+" its roles")

	heal()
	env.ResetRequests()
	resumed := policyRequest(second)
	resumed.Policy.Resume = true
	_, err = policyRun(env.Kubernetes.KubernetesAccess).Create(t.Context(), resumed)
	must(t, err)
	equal(t, "writes", writes(env), "PATCH drpolicies, PATCH manifestworks, PATCH manifestworks, PATCH drpolicies")
}

func TestAnAcquireWaitsForATerminatingWork(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := newPolicy(t, env)
	policy.Plant(acctest.First, "us.claim")
	policy.Roles(0).Patch(`{metadata: {finalizers: [example.com/agent]}}`)
	policy.Roles(0).Delete()

	run := policyRun(env.Kubernetes.KubernetesAccess)
	ctx, waiting := until(t, "still being deleted")
	run.Engine = waiting
	_, err := run.Update(ctx, policyRequest(policy))
	failsWith(t, err, "ramendr-roles is still being deleted", "example.com/agent")

	policy.Roles(0).Remove()
	_, err = run.Update(t.Context(), policyRequest(policy))
	must(t, err)
	equal(t, "content", policy.Inspect().Content, acctest.First)
}

func TestAPolicyDeletedFromOutsideIsSeenOutAndMadeAgain(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := newPolicy(t, env)
	policy.Plant(acctest.First, "us.claim")
	birth := policy.Inspect().Birth
	policy.Delete()

	run, request := policyRun(env.Kubernetes.KubernetesAccess), policyRequest(policy)
	refreshed, err := run.Refresh(t.Context(), request)
	must(t, err)
	equal(t, "action", refreshed.Decision.Reason, engine.ReasonTerminating)
	request.Record = refreshed.Record
	_, err = run.Update(t.Context(), request)
	must(t, err)
	if after := policy.Inspect(); after.Content != acctest.First || after.Birth == birth {
		t.Errorf("the policy is %+v", after)
	}
}

func TestADestroyReleasesTheWorksThoughTheFinalizerWasStripped(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := newPolicy(t, env)
	policy.Plant(acctest.First, "us.claim")
	policy.Patch(`{metadata: {finalizers: null}}`)
	_, err := policyRun(env.Kubernetes.KubernetesAccess).Destroy(t.Context(), policyRequest(policy))
	must(t, err)
	equal(t, "what is left", policy.Inspect(), acctest.Snapshot{})
}

func TestAMisspeltClusterFailsBeforeAnythingIsMade(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := acctest.DRPolicyOn(t, env, env.Kubernetes.NewNamespace(t), "wset")
	_, err := policyRun(env.Kubernetes.KubernetesAccess).Create(bounded(t), policyRequest(policy))
	failsWith(t, err, `cluster wset cannot be given its roles: namespace "wset" does not exist`)
	equal(t, "what is left", policy.Inspect(), acctest.Snapshot{})
}

func TestOnlyPoliciesThatShareAClusterWithAMetroOneAreWarnedOf(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := newPolicy(t, env)
	metro := plantOthersPolicy(t, env, policy.Clusters[0], "elsewhere", "")
	async := plantOthersPolicy(t, env, policy.Clusters[1], "elsewhere", "5m")
	leaving := plantOthersPolicy(t, env, policy.Clusters[1], "elsewhere", "")
	leaving.Patch(`{metadata: {finalizers: [example.com/hold]}}`)
	leaving.Delete()

	for interval, want := range map[string][]string{"": {metro.Name, async.Name}, "5m": {metro.Name}} {
		request := policyRequest(policy)
		request.Spec.Interval = interval
		_, notices, err := policyRun(env.Kubernetes.KubernetesAccess).Preview(t.Context(), engine.IntentCreate, request)
		must(t, err)
		named := slices.DeleteFunc([]string{metro.Name, async.Name, leaving.Name}, func(name string) bool {
			return !strings.Contains(fmt.Sprint(notices), name)
		})
		if !slices.Equal(named, want) {
			t.Errorf("interval %q: notices = %v, want one that names %v", interval, notices, want)
		}
	}
}
