package sandboxtest_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"
	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/groups"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/pki"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("ARM_CLIENT_SECRET", "inherited")
	sandboxtest.Main(m)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRequests(t *testing.T, env *sandboxtest.Env, want ...string) {
	t.Helper()
	if got := fmt.Sprint(env.Requests()); got != fmt.Sprint(want) {
		t.Errorf("requests = %s, want %s", got, want)
	}
}

func TestInheritedCredentialsAreCleared(t *testing.T) {
	t.Parallel()
	if secret, set := os.LookupEnv("ARM_CLIENT_SECRET"); set {
		t.Errorf("ARM_CLIENT_SECRET is still %q", secret)
	}
}

func TestForksShareASimulatorButNotALog(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure)
	fork, other := env.Fork(t), sandboxtest.New(t, sandboxtest.Azure)
	zone := env.Azure.Sim.PlantZone(env.Azure.SubscriptionID, env.Azure.ResourceGroup, "corp.internal", nil)
	_, err := env.Azure.Clients.NewRecordSetsClient().CreateOrUpdate(t.Context(), env.Azure.ResourceGroup, "corp.internal",
		armprivatedns.RecordTypeA, "api", armprivatedns.RecordSet{Properties: &armprivatedns.RecordSetProperties{TTL: new(int64(60))}}, nil)
	must(t, err)

	for _, e := range []*sandboxtest.Env{fork, other} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, e.Azure.URL+zone+"/A/api?api-version=2024-06-01", nil)
		must(t, err)
		req.Header.Set("Authorization", "Bearer "+e.Azure.Sim.Token())
		resp, err := trusting(t, e.Azure.CAFile).Do(req)
		must(t, err)
		must(t, resp.Body.Close())
	}
	wantRequests(t, env)
	wantRequests(t, fork, "azure GET "+zone+"/A/api 200")
	wantRequests(t, other, "azure GET "+zone+"/A/api 404")
}

func TestTheCatalogLeadsThroughTheProxy(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.OpenStackTLS)
	provider, err := openstack.NewClient(env.OpenStack.AuthURL)
	must(t, err)
	provider.HTTPClient = *trusting(t, env.OpenStack.CAFile)
	must(t, openstack.Authenticate(t.Context(), provider, env.OpenStack.AuthOptions()))
	network, err := openstack.NewNetworkV2(provider, gophercloud.EndpointOpts{Region: env.OpenStack.Region})
	must(t, err)

	group, err := groups.Create(t.Context(), network, groups.CreateOpts{Name: "web"}).Extract()
	must(t, err)
	must(t, groups.Get(t.Context(), env.OpenStack.Network, group.ID).Err)
	// The project's default group counts, and Neutron 26 refuses a limit below what is in use.
	env.OpenStack.SetQuota(t, 2, -1)
	if err := groups.Create(t.Context(), network, groups.CreateOpts{Name: "db"}).Err; !gophercloud.ResponseCodeIs(err, http.StatusConflict) {
		t.Errorf("a group beyond the quota gave %v", err)
	}
	wantRequests(t, env, "openstack POST /v2.0/security-groups 201", "openstack POST /v2.0/security-groups 409")

	stranger := sandboxtest.New(t, sandboxtest.OpenStack)
	if err := groups.Get(t.Context(), stranger.OpenStack.Network, group.ID).Err; !gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
		t.Errorf("another test's member reading the group got %v", err)
	}
}

var drClusters = schema.GroupVersionResource{Group: "ramendr.openshift.io", Version: "v1alpha1", Resource: "drclusters"}

func kubeClient(t *testing.T, access sandbox.KubernetesAccess) dynamic.Interface {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", access.Kubeconfig)
	must(t, err)
	client, err := dynamic.NewForConfig(config)
	must(t, err)
	return client
}

func TestAUserMayDoOnlyWhatItsRulesAllow(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	cluster := env.Kubernetes.NewCluster(t, "east")
	works := schema.GroupVersionResource{Group: "work.open-cluster-management.io", Version: "v1", Resource: "manifestworks"}
	client := kubeClient(t, env.Kubernetes.NewUser(t,
		apiserver.Rule{APIGroups: []string{drClusters.Group}, Resources: []string{"drclusters"}, Verbs: []string{"get"}},
		apiserver.Rule{Namespace: cluster, APIGroups: []string{works.Group}, Resources: []string{works.Resource}, Verbs: []string{"list"}},
	))

	_, _ = client.Resource(drClusters).Get(t.Context(), cluster, metav1.GetOptions{})
	_ = client.Resource(drClusters).Delete(t.Context(), cluster, metav1.DeleteOptions{})
	_, _ = client.Resource(works).Namespace(cluster).List(t.Context(), metav1.ListOptions{})
	_, _ = client.Resource(works).Namespace("west").List(t.Context(), metav1.ListOptions{})
	var statuses []int
	for _, request := range env.Requests() {
		statuses = append(statuses, request.Status)
	}
	if want := []int{200, 403, 200, 403}; !slices.Equal(statuses, want) {
		t.Errorf("requests = %v, want statuses %v", env.Requests(), want)
	}
}

func TestAWatchStreamsThroughTheProxy(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	watch, err := kubeClient(t, env.Kubernetes.KubernetesAccess).Resource(drClusters).
		Watch(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=north", ResourceVersion: "0"})
	must(t, err)
	defer watch.Stop()
	if event := <-watch.ResultChan(); event.Type != "ADDED" {
		t.Errorf("first event = %+v", event)
	}
}

func TestABareServerHasNoCRDsUntilItIsMadeAHub(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.BareKubernetes)
	if _, err := env.Kubernetes.Client.Resource(drClusters).List(t.Context(), metav1.ListOptions{}); !apierrors.IsNotFound(err) {
		t.Fatalf("listing DRClusters gave %v", err)
	}
	env.Kubernetes.MakeHub(t)
	list, err := env.Kubernetes.Client.Resource(drClusters).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	var names []string
	for _, item := range list.Items {
		names = append(names, item.GetName())
	}
	if got := strings.Join(names, " "); got != "east north west" {
		t.Errorf("clusters = %s", got)
	}
}

func trusting(t *testing.T, caFile string) *http.Client {
	t.Helper()
	transport, err := pki.Trusting(caFile)
	must(t, err)
	return &http.Client{Transport: transport}
}
