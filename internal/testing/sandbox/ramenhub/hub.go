// Package ramenhub runs a real Ramen hub operator, whose binary the user supplies, against the sandbox's API server.
// Stand-ins answer for its managed clusters and its S3 store.
package ramenhub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/process"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

// Hub is what runs beside the operator.
type Hub struct {
	agents *standin.Group
	store  *httptest.Server
}

// Start runs the operator in group, with its files and its log, ramen.log, in dir. It returns once the operator
// has begun its work on a hub that has been seeded.
func Start(ctx context.Context, group *process.Group, server *apiserver.Server, binary, dir string) (*Hub, error) {
	admin, err := server.Admin()
	if err != nil {
		return nil, err
	}
	hub := &Hub{agents: standin.NewGroup(admin.Interface, standin.Scope{}), store: httptest.NewServer(http.HandlerFunc(emptyBucket))}
	if err = prepare(ctx, admin, hub.store.URL); err == nil {
		hub.agents.Agents()
		err = launch(ctx, group, server, admin, binary, dir)
	}
	if err != nil {
		hub.Stop()
		return nil, fmt.Errorf("the Ramen hub operator: %w", err)
	}
	server.RealRamen = true
	return hub, nil
}

// Stop ends the stand-ins. The operator ends with its group.
func (h *Hub) Stop() {
	h.agents.Stop()
	h.store.Close()
}

// emptyBucket is an S3 store in which every bucket exists and holds nothing.
func emptyBucket(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodHead:
	case r.URL.Query().Has("list-type"):
		fmt.Fprint(w, "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>")
	default:
		http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
	}
}

func launch(ctx context.Context, group *process.Group, server *apiserver.Server, admin apiserver.Admin, binary, dir string) error {
	kubeconfig := filepath.Join(dir, "ramen.kubeconfig")
	if err := clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"hub": {Server: server.URL, CertificateAuthority: server.CAFile}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"hub": {Token: server.AdminToken}},
		Contexts:       map[string]*clientcmdapi.Context{"hub": {Cluster: "hub", AuthInfo: "hub"}},
		CurrentContext: "hub",
	}, kubeconfig); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(dir, "ramen.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(binary) //nolint:noctx // The group ends it; ctx covers only the start.
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Env = []string{
		"HOME=" + dir, "KUBECONFIG=" + kubeconfig, "RAMEN_CONTROLLER_TYPE=dr-hub", "POD_NAMESPACE=" + namespace, "AWS_EC2_METADATA_DISABLED=true",
	}
	if err := group.Start(cmd); err != nil {
		return err
	}
	ctx, exited := context.WithCancel(ctx)
	go func() {
		_ = cmd.Wait()
		exited()
	}()

	drClusters := schema.GroupVersionResource{Group: "ramendr.openshift.io", Version: "v1alpha1", Resource: "drclusters"}
	err = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, process.StartTimeout, true, func(ctx context.Context) (bool, error) {
		east, err := admin.Resource(drClusters).Get(ctx, "east", metav1.GetOptions{})
		return err == nil && len(east.GetFinalizers()) > 0, err
	})
	if err != nil {
		output, readErr := os.ReadFile(log.Name())
		return errors.Join(fmt.Errorf("%s ended, or did not start its work. Its log ends:\n%s", binary, output[max(0, len(output)-2000):]), readErr)
	}
	return nil
}
