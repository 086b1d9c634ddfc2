package kubernetes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestAPolicyThatRamenRejectsIsNotReadyInTheDefaultMode(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	hub, resource := acctest.NewDRHub(t, env), direct(t, env, "dr_policy")
	late := hub.Join("late", "one")
	policy := hub.Policy("policy", hub.Cluster("east", "other"), late)
	resource.Apply(policyArguments(policy, "5m")).Did(t, acctest.Create)
	policy.Await(func(found *kube.Object) bool { return found.Object["status"] != nil })

	mentions(t, resource.Apply(policyArguments(policy, "5m")).Did(t, acctest.NoOp).Warnings, "Ramen has not validated", "DRClusterNotFound")
	equal(t, "ready", resource.Attribute("ready"), "false")
	labelled := []string{policyArguments(policy, "5m"), `labels = { a = "b" }`, briefly}
	resource.Apply(labelled...).Did(t, acctest.Update)
	equal(t, "ready", resource.Attribute("ready"), "false")

	late.Plant(acctest.First, "")
	policy.Await(acctest.Holds("Validated"))
	equal(t, "warnings and ready", resource.Apply(labelled...).Did(t, acctest.NoOp).Warnings+resource.Attribute("ready"), "true")
}

func TestAPolicyOnAClusterOfASharedStoragePolicyIsRefused(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	hub := acctest.NewDRHub(t, env)
	east := hub.Cluster("east", "campus")
	// Its storage makes it metro, whatever its interval.
	metro := hub.Policy("metro", east, hub.Cluster("north", "campus")).Validated("1h")
	policy, resource := hub.Policy("policy", east, hub.Cluster("west", "other")), direct(t, env, "dr_policy")
	refused(t, env, resource, applying(policyArguments(policy, "5m")), metro.Name+", on "+east.Name, "remove the other policy first")

	metro.Delete()
	resource.Apply(policyArguments(policy, "5m"), byOperator).Did(t, acctest.Create)
}

func TestRamensEarlyValidatedIsNotBelieved(t *testing.T) {
	t.Parallel()
	for mode, interval := range map[string]string{byOperator: "5m", `cluster_roles = "provider"`: ""} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			env := sandboxtest.New(t, sandboxtest.Kubernetes)
			hub, resource := acctest.NewDRHub(t, env), direct(t, env, "dr_policy")
			east := hub.Cluster("east", "campus")
			older := hub.Policy("older", east, hub.Cluster("west", "other")).Validated("5m")
			policy := hub.Policy("policy", east, hub.Cluster("north", "campus"))
			// The create is answered with the early True, which the provider would otherwise see only by chance.
			env.Intercept(proxy.On(http.MethodPost, "drpolicies", proxy.After(func(_ *proxy.Request, response *proxy.Response) {
				created := &kube.Object{}
				must(t, created.UnmarshalJSON(response.Body))
				created.Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Validated", "status": "True"}}}
				response.Body, _ = created.MarshalJSON()
			})))
			mentions(t, resource.Apply(policyArguments(policy, interval), mode).Errors, "Ramen rejects the DR policy", older.Name)
			resource.Destroy().Did(t, acctest.Delete)
			equal(t, "the policy is left", policy.Get() != nil, false)
		})
	}
}

func TestTwoNewPoliciesThatWouldConflictAreWarnedOf(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	hub, workspace := acctest.NewDRHub(t, env), acctest.NewWorkspace(t, env)
	east := hub.Cluster("east", "campus")
	regional, metro := hub.Policy("regional", east, hub.Cluster("west", "other")), hub.Policy("metro", east, hub.Cluster("north", "campus"))
	workspace.Init(acctest.ResourceBlock("reconcile_dr_policy", "regional", policyArguments(regional, "5m")),
		acctest.ResourceBlock("reconcile_dr_policy", "metro", policyArguments(metro, ""), byOperator))
	mentions(t, workspace.Fails("apply", "-auto-approve"), "It is likely to conflict with", "Error:", "it conflicts with")
}

func TestAPolicyWithAMisspeltClusterCanBeCorrectedAfterItsTimeout(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	hub, resource := acctest.NewDRHub(t, env), direct(t, env, "dr_policy")
	policy := hub.Policy("policy", hub.Cluster("east", "one"), hub.Cluster("west", "other"))
	misspelt := policy
	misspelt.Clusters[1] = hub.Name("wset")
	mentions(t, resource.Apply(policyArguments(misspelt, "5m"), byOperator, briefly).Errors, "DRClusterNotFound", "wset")

	resource.Apply(policyArguments(policy, "5m"), byOperator).Did(t, acctest.Replace)
	equal(t, "validated", acctest.Holds("Validated")(policy.Get()), true)
	resource.Destroy().Did(t, acctest.Delete)
	equal(t, "what is left", policy.Inspect(), acctest.Snapshot{})
	equal(t, "requests about works", strings.Count(fmt.Sprint(env.Requests()), "manifestworks"), 0)
}
