// Package apiserver runs a real etcd and kube-apiserver on loopback. No controller runs, so nothing collects
// garbage or finishes the deletion of a namespace.
//
// It does not use envtest, whose servers outlive a killed parent, and which would double what has to be compiled.
package apiserver

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"terraform-provider-reconcile/internal/sandbox/pki"
	"terraform-provider-reconcile/internal/sandbox/process"
)

// Server is all that is needed to use a running kube-apiserver, from any process.
type Server struct {
	URL        string
	CAFile     string
	AdminToken string
}

// Programs holds the paths of the two programs.
type Programs struct{ Etcd, APIServer string }

// Start runs both servers in group, with their files in dir.
func Start(ctx context.Context, group *process.Group, programs Programs, dir string) (*Server, error) {
	ports, err := process.FreePorts(ctx, 3)
	if err != nil {
		return nil, err
	}
	etcdURL, peerURL := fmt.Sprintf("http://127.0.0.1:%d", ports[0]), fmt.Sprintf("http://127.0.0.1:%d", ports[1])
	if err := group.Serve(ctx, process.Server{
		Name: "etcd", Dir: dir, ReadyURL: etcdURL + "/health",
		Env: []string{"ETCD_UNSUPPORTED_ARCH=" + runtime.GOARCH},
		Command: []string{
			programs.Etcd, "--data-dir=etcd", "--unsafe-no-fsync",
			"--listen-client-urls=" + etcdURL, "--advertise-client-urls=" + etcdURL,
			"--listen-peer-urls=" + peerURL, "--initial-advertise-peer-urls=" + peerURL, "--initial-cluster=default=" + peerURL,
		},
	}); err != nil {
		return nil, err
	}

	cert, err := pki.New(dir)
	if err != nil {
		return nil, err
	}
	transport, err := pki.Trusting(cert.CertFile)
	if err != nil {
		return nil, err
	}
	s := &Server{URL: fmt.Sprintf("https://127.0.0.1:%d", ports[2]), CAFile: cert.CertFile, AdminToken: rand.Text()}
	if err := os.WriteFile(filepath.Join(dir, "tokens.csv"), []byte(s.AdminToken+",admin,admin,system:masters\n"), 0o600); err != nil {
		return nil, err
	}
	return s, group.Serve(ctx, process.Server{
		Name: "kube-apiserver", Dir: dir, ReadyURL: s.URL + "/readyz", Transport: transport,
		Command: []string{
			programs.APIServer, "--etcd-servers=" + etcdURL,
			"--bind-address=127.0.0.1", "--secure-port=" + strconv.Itoa(ports[2]),
			"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", // the reconciler refuses a loopback address
			"--tls-cert-file=" + cert.CertFile, "--tls-private-key-file=" + cert.KeyFile,
			"--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
			"--service-account-issuer=" + s.URL,
			"--service-account-key-file=" + cert.KeyFile, "--service-account-signing-key-file=" + cert.KeyFile,
			"--service-cluster-ip-range=10.0.0.0/24", "--disable-admission-plugins=ServiceAccount",
			"--enable-priority-and-fairness=false",
		},
	})
}

// Config connects straight to the server as its administrator, with no rate limit.
func (s *Server) Config() *rest.Config {
	return &rest.Config{
		Host: s.URL, BearerToken: s.AdminToken, TLSClientConfig: rest.TLSClientConfig{CAFile: s.CAFile},
		QPS: -1, WarningHandler: rest.NoWarnings{},
	}
}

// Admin returns the administrator's client.
func (s *Server) Admin() (Admin, error) {
	client, err := dynamic.NewForConfig(s.Config())
	return Admin{client}, err
}
