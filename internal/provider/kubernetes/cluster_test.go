package kubernetes_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func settingsFor(access sandbox.KubernetesAccess) acctest.Settings {
	return acctest.Settings(fmt.Sprintf("owner = %q\nkubernetes {\n  config_path = %q\n}", acctest.Owner, access.Kubeconfig))
}

// documentedRules reads the roles that the guide gives for a resource, and grants the namespaced ones in namespaces.
func documentedRules(t *testing.T, name string, namespaces ...string) []apiserver.Rule {
	t.Helper()
	var rules []apiserver.Rule
	file := filepath.Join("..", "..", "..", "examples", "guides", "authentication-kubernetes", strings.ReplaceAll(name, "_", "-")+".yaml")
	for document := range strings.SplitSeq(readFile(t, file), "\n---\n") {
		var role struct {
			Kind  string           `json:"kind"`
			Rules []apiserver.Rule `json:"rules"`
		}
		must(t, yaml.Unmarshal([]byte(document), &role))
		for _, rule := range role.Rules {
			for _, rule.Namespace = range map[string][]string{"Role": namespaces, "ClusterRole": {""}}[role.Kind] {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

func TestTheDocumentedRolesAreEnough(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.KubernetesWithoutRamen)
	policy, resolver, zone := newPolicy(t, env), acctest.NameResolverIn(t, env, env.Kubernetes.NewNamespace(t)), acctest.NewASOZone(t, env)
	for name, c := range map[string]struct {
		acctest.Object
		namespaces []string
		drift      func()
	}{
		"dr_policy":         {policy, policy.Clusters[:], func() { policy.Roles(0).Patch(othersWork) }},
		"dr_cluster":        {acctest.NewDRCluster(t, env), nil, func() {}},
		"dns_name_resolver": {resolver, []string{resolver.Namespace}, func() {}},
		"aso_resource":      {zone, []string{zone.Namespace}, func() {}},
	} {
		user := env.Kubernetes.NewUser(t, documentedRules(t, name, c.namespaces...)...)
		resource := acctest.NewDirect(t, settingsFor(user), "reconcile_"+name)
		warnings := resource.Apply(c.Arguments(acctest.First)).Did(t, acctest.Create).Warnings
		c.drift()
		resource.Apply(c.Arguments(acctest.Second)).Did(t, acctest.Update)
		equal(t, name+" content", c.Inspect().Content, acctest.Second)
		equal(t, name+" warnings", warnings+resource.Destroy().OK(t).Warnings, "")
		equal(t, "what is left of "+name, c.Inspect(), acctest.Snapshot{})
	}
}

// The released role for policies had neither watch nor any right to clusters.
func TestAPolicyNeedsNeitherWatchNorClusters(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := policyUnderRamen(t, env)
	rules := slices.DeleteFunc(without(documentedRules(t, "dr_policy"), "watch"), func(rule apiserver.Rule) bool { return rule.Resources[0] == "drclusters" })
	resource := acctest.NewDirect(t, settingsFor(env.Kubernetes.NewUser(t, rules...)), "reconcile_dr_policy")
	warnings := resource.Apply(policyArguments(policy, "5m"), byOperator).Did(t, acctest.Create).Warnings
	equal(t, "validated", acctest.Holds("Validated")(policy.Get()), true)
	equal(t, "watches", watches(env), "drpolicies 403")
	equal(t, "warnings", warnings+resource.Destroy().OK(t).Warnings, "")
	equal(t, "what is left", policy.Inspect(), acctest.Snapshot{})
}

func TestUsingAPolicyNeedsOnlyGet(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.KubernetesWithoutRamen)
	policy := newPolicy(t, env)
	policy.Plant(acctest.First, "them.claim")
	policy.Patch(`{metadata: {finalizers: null}}`)
	user := env.Kubernetes.NewUser(t, apiserver.Rule{APIGroups: []string{acctest.DRPolicies.Group}, Resources: []string{"drpolicies"}, Verbs: []string{"get"}})
	resource := acctest.NewDirect(t, settingsFor(user), "reconcile_dr_policy")
	for _, action := range []acctest.Action{acctest.Create, acctest.NoOp} {
		resource.Apply(policy.Arguments(acctest.First), `if_exists = "use"`).Did(t, action)
	}
	equal(t, "owner and mode", resource.Attribute("owner")+" "+resource.Attribute("cluster_roles"), "them operator")
	equal(t, "warnings", resource.Plan(policy.Arguments(acctest.First), `if_exists = "use"`).Warnings, "")

	// These credentials may read kube-system, so the cluster goes by another name from now on.
	resource.Settings = settingsFor(env.Kubernetes.KubernetesAccess)
	resource.Apply(policy.Arguments(acctest.First), `if_exists = "use"`).Did(t, acctest.NoOp)
}

func TestAPolicyThatUseHasToCreateGetsItsRoles(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy, resource := newPolicy(t, env), direct(t, env, "dr_policy")
	// The first is the rehearsal, so the create is cut short between its two works.
	env.Intercept(proxy.On(http.MethodPost, policy.Clusters[1], proxy.At(2, proxy.Status(http.StatusServiceUnavailable))))
	for _, action := range []acctest.Action{acctest.Create, acctest.NoOp} {
		resource.Apply(policyArguments(policy, "5m"), `if_exists = "use"`).Did(t, action)
	}
	equal(t, "mode and roles", fmt.Sprint(resource.Attribute("cluster_roles"), " ", policy.HasRoles(0), policy.HasRoles(1)), "provider true true")
}

func TestAnUnknownPartBesideARespeltOneKeepsThePlanConsistent(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy, zone := newPolicy(t, env), acctest.NewASOZone(t, env)
	config := func(patch, expressions string) string {
		return fmt.Sprintf("resource \"terraform_data\" \"team\" {\n input = \"dns\"\n triggers_replace = %q\n}\n", patch) +
			acctest.ResourceBlock("reconcile_aso_resource", "it", manifest(zone.Manifest(soundSpec)),
				fmt.Sprintf(`patches = ["spec: {tags: {team: ${terraform_data.team.output}}}", %q]`, patch)) +
			acctest.ResourceBlock("reconcile_dr_policy", "it", policyArguments(policy, "5m"),
				`volume_group_snapshot_class_selector = { match_labels = { team = terraform_data.team.output }, match_expressions = `+expressions+` }`)
	}
	workspace := acctest.NewWorkspace(t, env)
	workspace.Init(config("spec: {tags: {tier: gold}}", "null"))
	workspace.Apply()

	env.ResetRequests()
	workspace.Write("main.tf", config("{spec: {tags: {tier: gold}}}", "[]"))
	mentions(t, workspace.Apply(), "2 changed")
	equal(t, "writes", writes(env), "")
}

func TestAMissingCRDOrAnotherClusterNeverDropsState(t *testing.T) {
	t.Parallel()
	home, away := sandboxtest.New(t, sandboxtest.Kubernetes), sandboxtest.New(t, sandboxtest.BareKubernetes)
	subjects := []struct {
		name, crd, provider string
		object              acctest.Object
		resource            *acctest.Direct
	}{
		{name: "dr_policy", crd: "drpolicies.ramendr.openshift.io", provider: "Ramen", object: newPolicy(t, home)},
		{name: "aso_resource", crd: "PrivateDnsZone in network.azure.com", provider: "Azure Service Operator", object: acctest.NewASOZone(t, home)},
		{name: "dns_name_resolver", crd: "dnsnameresolvers.network.openshift.io", provider: "OpenShift", object: acctest.NewNameResolver(t, home)},
	}
	// Each waits a moment for its CRD before it gives up.
	var refreshes sync.WaitGroup
	for i, s := range subjects {
		arguments, resource := s.object.Arguments(acctest.First), direct(t, home, s.name)
		resource.Apply(arguments).Did(t, acctest.Create)
		resource.Settings, subjects[i].resource = acctest.SettingsFor(away, acctest.Owner), resource
		mentions(t, direct(t, away, s.name).Plan(arguments).Did(t, acctest.Create).Warnings, s.crd)
		refreshes.Go(func() { mentions(t, resource.Apply(arguments).Errors, s.crd, s.provider, "never installs") })
	}
	refreshes.Wait()

	planned := direct(t, away, "dr_policy")
	plan := planned.Plan(`name = "late"`, `dr_clusters = ["east", "west"]`, `scheduling_interval = "5m"`)
	away.Kubernetes.MakeHub(t)
	planned.ApplyPlan(t.Context(), plan).Did(t, acctest.Create)
	for _, s := range subjects {
		mentions(t, s.resource.Apply(s.object.Arguments(acctest.First)).Errors, "was recorded somewhere else")
		equal(t, s.name+" is in state", s.resource.InState(), true)
	}
}

func TestNewObjectsPlanBeforeTheirClusterIsKnownAndCanBeListed(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy, zone := newPolicy(t, env), acctest.NewASOZone(t, env)
	resolver := acctest.NameResolverIn(t, env, zone.Namespace)
	config := func(team string) string {
		return fmt.Sprintf(`
resource "terraform_data" "cluster" { input = %q }
resource "terraform_data" "team" { input = %q }
provider "reconcile" {
  kubernetes {
    host                   = terraform_data.cluster.output
    cluster_ca_certificate = file(%q)
    token                  = %q
  }
}
resource "reconcile_aso_resource" "zone" { manifest = %q }
`, env.Kubernetes.Host, team, env.Kubernetes.CAFile, env.Kubernetes.Token, zone.Manifest("owner: {name: sandbox}, tags: {team: ${terraform_data.team.output}}")) +
			acctest.ResourceBlock("reconcile_dr_policy", "it", policy.Arguments(acctest.First),
				`volume_group_snapshot_class_selector = { match_labels = { team = terraform_data.team.output } }`) +
			acctest.ResourceBlock("reconcile_dns_name_resolver", "it", resolver.Arguments(acctest.First))
	}
	workspace := acctest.NewWorkspace(t, env)
	workspace.Init(config("dns"))
	mentions(t, workspace.Must("plan", "-out=plan"), "5 to add")
	equal(t, "requests of the plan", len(env.AllRequests()), 0)
	workspace.Must("apply", "plan")

	// A manifest that is unknown in the plan must not replace the Azure resource.
	workspace.Write("main.tf", config("web"))
	mentions(t, workspace.Apply(), "0 added, 3 changed, 0 destroyed")
	inAzure, _ := zone.InAzure()
	equal(t, "the tag in Azure", inAzure.Tags["team"], "web")

	if sandboxtest.IsOpenTofu() {
		return // It has no query command.
	}
	resolver.PlantBystander("them.claim")
	finder := acctest.NewWorkspace(t, env)
	finder.Init(`provider "reconcile" {}`)
	list := func(name, filters string) string {
		return fmt.Sprintf("list \"reconcile_%s\" \"found\" {\n provider = reconcile\n config {\n ownership = \"ours\"\n%s\n}\n}", name, filters)
	}
	namespace := fmt.Sprintf("namespace = %q", zone.Namespace)
	finder.Write("find.tfquery.hcl", list("dr_policy", fmt.Sprintf("dr_cluster = %q", policy.Clusters[0])),
		list("dns_name_resolver", namespace), list("aso_resource", namespace+"\nkind = \"PrivateDnsZone.network.azure.com\""))
	finder.Must("query", "-generate-config-out=generated.tf")
	adoption := finder.Must("plan")
	mentions(t, adoption, "3 to import, 0 to add, 3 to change, 0 to destroy")
	equal(t, "adoptions that write only the marker", strings.Count(strings.Join(strings.Fields(adoption), " "), "and nothing else"), 3)
}
