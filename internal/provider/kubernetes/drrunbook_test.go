package kubernetes_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// runbook is the disaster recovery guide's own files, with the real CLI and with names that no other test has.
type runbook struct {
	*acctest.Workspace
	t                     *testing.T
	env                   *sandboxtest.Env
	hub                   acctest.DRHub
	paris, dublin, madrid acctest.DRCluster
	shop, billing, mail   acctest.Application
	// metro says that the clusters share storage.
	metro bool
}

// newRunbook returns once the applications are protected.
func newRunbook(t *testing.T, metro bool) runbook {
	t.Helper()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	r := runbook{Workspace: acctest.NewWorkspace(t, env), t: t, env: env, hub: acctest.NewDRHub(t, env), metro: metro}
	join := func(name string) acctest.DRCluster {
		return r.hub.Join(name, map[bool]string{true: "shared", false: name}[metro])
	}
	r.paris, r.dublin, r.madrid = join("paris"), join("dublin"), join("madrid")
	r.shop, r.billing, r.mail = r.application("shop"), r.application("billing"), r.application("mail")
	for _, name := range []string{"site.tf", "homes.tf", "applications.tf", "terraform.tfvars"} {
		r.Write(name, r.example(name))
	}
	r.Must("init")
	r.Apply()
	r.runOn("Relocated", r.paris, r.shop, r.billing)
	return r
}

func (r runbook) application(suffix string) acctest.Application {
	name := r.hub.Name(suffix)
	must(r.t, apiserver.Admin{Interface: r.env.Kubernetes.Client}.AddNamespace(r.t.Context(), name))
	placements := schema.GroupVersionResource{Group: apiserver.ManagedClusters.Group, Version: "v1beta1", Resource: "placements"}
	application := acctest.Application{
		KubeObject: acctest.NewKubeObject(r.t, r.env, acctest.DRPlacementControls, "DRPlacementControl", name, name),
		Placement:  acctest.NewKubeObject(r.t, r.env, placements, "Placement", name, name),
	}
	application.Placement.Create(`{metadata: {annotations: {%s}}, spec: {}}`, acctest.NoScheduling)
	r.t.Cleanup(application.Remove)
	return application
}

func (r runbook) example(name string) string {
	text, err := os.ReadFile(acctest.Examples(r.t, "guides/disaster-recovery/"+name)[0])
	must(r.t, err)
	text = bytes.Replace(text, []byte("  depends_on"), []byte("  wait_timeout = \"2m\"\n  depends_on"), 1)
	if r.metro {
		text = regexp.MustCompile(`s3_profile_name = ("\w+")`).ReplaceAll(bytes.ReplaceAll(text, []byte(`"5m"`), []byte(`""`)), []byte(`$0
  cidrs = ["192.0.2.0/24"]
  fence = var.lost_site == $1 ? "Fenced" : "Unfenced"`))
	}
	names := regexp.MustCompile(`s3_profile_name.*|\b(paris-dublin|dublin-madrid|paris|dublin|madrid|shop|billing|mail)\b`)
	return names.ReplaceAllStringFunc(string(text), func(name string) string {
		if strings.HasPrefix(name, "s3_profile_name") {
			return name
		}
		return r.hub.Name(name)
	})
}

func (r runbook) policy(name string) acctest.DRPolicy {
	return r.hub.Policy(name, acctest.DRCluster{}, acctest.DRCluster{})
}

func (r runbook) loseParis() {
	r.paris.SetDown(true)
	r.Write("terraform.tfvars", fmt.Sprintf("lost_site = %q", r.paris.Name))
}

// dropParis takes the cluster and its policy out of the configuration.
func (r runbook) dropParis() {
	lost := regexp.MustCompile(`(?ms)^resource "\w+" "(regional|` + r.paris.Name + `)".*?^}`)
	r.Write("site.tf", lost.ReplaceAllString(r.Read("site.tf"), ""))
}

// runOn asks the hub.
func (r runbook) runOn(phase string, cluster acctest.DRCluster, applications ...acctest.Application) {
	r.t.Helper()
	for _, application := range applications {
		step := application.Step()
		// The real hub goes through a finished relocation again and again, and says one of these for a moment if it loses a race for its own work.
		again := func() bool {
			return step == "Relocating, WaitForReadiness on "+cluster.Name || step == "Relocated, Cleaning Up on "+cluster.Name
		}
		if again() && r.env.Kubernetes.Server.RealRamen {
			application.Await(func(*kube.Object) bool { step = application.Step(); return !again() })
		}
		if !strings.HasPrefix(step, phase) || !strings.HasSuffix(step, " on "+cluster.Name) {
			r.t.Fatalf("%s is %s, want %s on %s", application.Name, step, phase, cluster.Name)
		}
	}
}

// detach and freeWork are the runbook's commands for a cluster that is lost.
func (r runbook) detach(cluster acctest.DRCluster) {
	acctest.NewKubeObject(r.t, r.env, apiserver.ManagedClusters, "ManagedCluster", "", cluster.Name).Delete()
}

func (r runbook) freeWork(cluster acctest.DRCluster) {
	acctest.NewKubeObject(r.t, r.env, acctest.ManifestWorks, "ManifestWork", cluster.Name, "drcconfig-mw").Patch(`{metadata: {finalizers: null}}`)
}

func TestTheRunbookFailsOverASiteDuringADrillAroundARefusedApplicationAndBack(t *testing.T) {
	t.Parallel()
	r := newRunbook(t, false)
	r.policy("paris-dublin")
	r.Must("apply", "-auto-approve", fmt.Sprintf("-var=drill=[%q]", r.shop.Name))
	mentions(t, r.shop.Step(), "TestingFailover")

	marker := r.billing.Inspect().Marker
	r.billing.SetMarker("team-b.claim")
	r.loseParis()
	mentions(t, r.Fails("plan"), "belongs to another owner", "RECONCILE_STRICT=false")
	r.Env = append(r.Env, "RECONCILE_STRICT=false")
	mentions(t, r.Fails("apply", "-auto-approve"), r.billing.Name, "belongs to another owner")
	r.shop.AwaitStep("FailedOver", "Cleaning Up")
	r.runOn("FailedOver", r.dublin, r.shop)
	equal(t, "the drill", r.shop.Field("spec", "dryRun"), "")
	r.runOn("Relocated", r.paris, r.billing)

	r.Env = r.Env[:len(r.Env)-1]
	r.billing.SetMarker(marker)
	r.Apply()
	r.runOn("FailedOver", r.dublin, r.shop, r.billing)

	r.Write("terraform.tfvars", r.example("terraform.tfvars"))
	mentions(t, r.Fails("plan"), r.paris.Name+" does not answer")
	r.paris.SetDown(false)
	r.Apply()
	r.runOn("Relocated, Completed", r.paris, r.shop, r.billing)
	r.runOn("Relocated, Completed", r.dublin, r.mail)
}

func TestTheRunbookAndItsMessagesLeadFromALostSiteToItsSuccessor(t *testing.T) {
	t.Parallel()
	r := newRunbook(t, false)
	old, successor := r.policy("paris-dublin"), r.policy("dublin-madrid")
	placement := r.shop.Placement.Field("metadata", "uid")
	r.loseParis()
	r.Write("successor.tf", r.example("successor/successor.tf"))
	r.Apply()
	r.runOn("FailedOver", r.dublin, r.shop, r.billing)

	r.Write("homes.tf", r.example("successor/homes.tf"))
	r.Write("terraform.tfvars", r.example("terraform.tfvars"))
	mentions(t, r.Fails("plan"), "kubectl delete drcluster "+r.paris.Name+" --wait=false", "kubectl delete managedcluster", "out of the configuration")
	r.paris.Delete()
	mentions(t, r.Fails("plan"), "is being deleted", "detach its ManagedCluster", "take it and those policies out of the configuration")
	r.dropParis()
	mentions(t, r.Fails("plan"), "Ramen would wait for "+r.paris.Name, "kubectl delete managedcluster "+r.paris.Name)
	r.detach(r.paris)
	r.Env = append(r.Env, "RECONCILE_STRICT=false")
	mentions(t, r.Fails("apply", "-auto-approve"), "kubectl patch manifestwork drcconfig-mw --namespace "+r.paris.Name)
	r.Env = r.Env[:len(r.Env)-1]
	r.runOn("FailedOver", r.dublin, r.shop, r.billing)
	r.freeWork(r.paris)
	output := r.Apply()
	equal(t, "advice against the runbook in\n"+output, strings.Contains(output, "later"), false)

	for _, application := range []acctest.Application{r.shop, r.billing, r.mail} {
		r.runOn("Relocated, Completed", r.dublin, application)
		equal(t, "policy", application.Field("spec", "drPolicyRef", "name"), fmt.Sprintf("%q", successor.Name))
		application.Await(acctest.Holds("Protected"))
	}
	equal(t, "the Placement", r.shop.Placement.Field("metadata", "uid"), placement)
	equal(t, "the old policy or the lost cluster is left", old.Get() != nil || r.paris.Get() != nil, false)

	r.dublin.SetDown(true)
	r.Write("terraform.tfvars", fmt.Sprintf("lost_site = %q", r.dublin.Name))
	r.Apply()
	r.runOn("FailedOver", r.madrid, r.shop, r.billing, r.mail)
}

func TestTheRunbookFencesAMetroSiteAndReplacesIt(t *testing.T) {
	t.Parallel()
	r := newRunbook(t, true)
	old, successor := r.policy("paris-dublin"), r.policy("dublin-madrid")
	r.loseParis()
	r.Apply()
	r.runOn("FailedOver", r.dublin, r.shop, r.billing)

	r.paris.Delete()
	r.detach(r.paris)
	r.freeWork(r.paris)
	r.dropParis()
	r.Write("terraform.tfvars", r.example("terraform.tfvars"))
	r.Write("homes.tf", "locals {\npolicy = \"none\"\npeer = {}\nhomes = {}\n}")
	mentions(t, r.Apply(), "will outlive it", "192.0.2.0/24")
	equal(t, "the old policy or the lost cluster is left", old.Get() != nil || r.paris.Get() != nil, false)

	r.Write("successor.tf", r.example("successor/successor.tf"))
	r.Write("homes.tf", r.example("successor/homes.tf"))
	r.Apply()
	r.runOn("Relocated, Completed", r.dublin, r.shop, r.billing, r.mail)
	equal(t, "policy", r.shop.Field("spec", "drPolicyRef", "name"), fmt.Sprintf("%q", successor.Name))
	r.shop.Await(acctest.Holds("Protected"))
}

func TestAClusterOrAPolicyThatWasDeletedByMistakeIsMadeAgain(t *testing.T) {
	orphansAControl(t)
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	hub := acctest.NewDRHub(t, env)
	east, west := hub.Join("east", "one"), hub.Cluster("west", "other")
	policy := hub.Policy("policy", east, west)
	application := hub.Application("shop", policy)
	subjects := []struct {
		acctest.KubeObject
		resource  *acctest.Direct
		arguments string
		kind      string
	}{
		{east.KubeObject, direct(t, env, "dr_cluster"), east.Arguments(acctest.First), "drcluster"},
		{policy.KubeObject, direct(t, env, "dr_policy"), policyArguments(policy, "5m") + "\n" + byOperator, "drpolicy"},
	}
	for _, s := range subjects {
		s.resource.Apply(s.arguments).Did(t, acctest.Create)
	}
	application.Plant(acctest.First, "")
	for _, s := range subjects {
		s.Delete()
		refused(t, env, s.resource, applying(s.arguments), "its delete cannot be taken back", "kubectl patch "+s.kind+" "+s.Name)
		s.Patch(`{metadata: {finalizers: null}}`)
		s.resource.Apply(s.arguments).Did(t, acctest.Create)
		equal(t, s.kind+" is being deleted", kube.Terminating(s.Get()), false)
	}
	application.Patch(`{spec: {action: Failover, failoverCluster: %s}}`, west.Name)
	application.AwaitStep("FailedOver", "Completed")
}
