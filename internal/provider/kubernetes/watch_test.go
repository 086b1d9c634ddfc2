package kubernetes_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// watches lists the watches that were asked for, each as its path's end and its status.
func watches(env *sandboxtest.Env) string {
	var all []string
	for _, request := range env.Requests() {
		if _, scope, _ := strings.Cut(request.Path, "v1alpha1/"); request.Query.Has("watch") {
			all = append(all, fmt.Sprint(scope, " ", request.Status))
		}
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

// kubernetes_manifest takes four requests to make a policy and wait for it, and three to delete one.
func TestTheWaitsOfManyPoliciesShareOneWatch(t *testing.T) {
	t.Parallel()
	const count = 30
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy, workspace := policyUnderRamen(t, env), acctest.NewWorkspace(t, env)
	workspace.Init(acctest.ResourceBlock("reconcile_dr_policy", "many", byOperator, fmt.Sprintf(
		"count = %d\nname = \"%s-${count.index}\"\ndr_clusters = [%q, %q]\nscheduling_interval = \"5m\"", count, policy.Name, policy.Clusters[0], policy.Clusters[1])))
	for _, step := range []struct {
		command, watches string
		most             int
	}{{"apply", "drpolicies 200", 3 * count}, {"destroy", "drclusters 200, drpolicies 200", 3 * count}} {
		env.ResetRequests()
		workspace.Must(step.command, "-auto-approve")
		equal(t, "watches of "+step.command, watches(env), step.watches)
		if t.Logf("%s: %d requests", step.command, len(env.Requests())); len(env.Requests()) > step.most {
			t.Errorf("want at most %d: %v", step.most, env.Requests())
		}
	}
}

func TestWaitingForRamenToCompareTwoPoliciesTakesNoRequests(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	hub := acctest.NewDRHub(t, env)
	east, west := hub.Cluster("east", "one"), hub.Cluster("west", "other")
	hub.Policy("older", east, west).Validated("5m")
	// Without an interval or shared storage, Ramen never classifies it, so the wait lasts its whole time.
	policy := hub.Policy("policy", east, west)
	direct(t, env, "dr_policy").Apply(policyArguments(policy, ""), byOperator).Did(t, acctest.Create)
	if reads := strings.Count(fmt.Sprint(env.Requests()), policy.Name+" 200"); reads > 1 {
		t.Errorf("%d reads of the policy: %v", reads, env.Requests())
	}
}

func TestWaitsWatchWhatTheyMayAndOtherwisePoll(t *testing.T) {
	t.Parallel()
	for _, mayWatch := range []bool{true, false} {
		t.Run(fmt.Sprint("watch=", mayWatch), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "5m")
			rules := documentedRules(t, "dr_placement_control", s.Namespace)
			want := "namespaces/" + s.Namespace + "/drplacementcontrols 200"
			if !mayWatch {
				rules, want = without(rules, "watch"), strings.Replace(want, "200", "403", 1)
			}
			s.resource.Settings = settingsFor(s.env.Kubernetes.NewUser(t, rules...))
			s.protect()
			s.isAt("Deployed, Completed", s.east)
			equal(t, "watches", watches(s.env), want)
			s.resource.Apply(s.arguments(s.west), relocate).Did(t, acctest.Update)
			s.isAt("Relocated, Completed", s.west)
			s.resource.Destroy().Did(t, acctest.Delete)
			equal(t, "what is left", s.Inspect(), acctest.Snapshot{})
		})
	}
}

func without(rules []apiserver.Rule, verb string) []apiserver.Rule {
	for i := range rules {
		rules[i].Verbs = slices.DeleteFunc(slices.Clone(rules[i].Verbs), func(other string) bool { return other == verb })
	}
	return rules
}

func TestAWatchThatBreaksAtOnceFallsBackToPolling(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	cluster := acctest.NewDRHub(t, env).Join("east", "own")
	// The listing is given a version that the server has long forgotten, so it ends the watch with an error.
	env.Intercept(proxy.On(http.MethodGet, "drclusters", proxy.After(func(request *proxy.Request, response *proxy.Response) {
		if strings.HasSuffix(request.Path, "drclusters") {
			response.Body = []byte(`{"apiVersion": "ramendr.openshift.io/v1alpha1", "kind": "DRClusterList", "metadata": {"resourceVersion": "1"}, "items": []}`)
		}
	})))
	direct(t, env, "dr_cluster").Apply(cluster.Arguments(acctest.First)).Did(t, acctest.Create)
	equal(t, "validated", acctest.Holds("Validated")(cluster.Get()), true)
	mentions(t, watches(env), "drclusters 200")
	if count := len(env.Requests()); count > 20 {
		t.Errorf("%d requests: %v", count, env.Requests())
	}
}
