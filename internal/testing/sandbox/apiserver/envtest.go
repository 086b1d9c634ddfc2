//go:build !noenvtest

package apiserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"terraform-provider-reconcile/internal/testing/sandbox/process"
)

// lessCollecting trades a few hundred megabytes for CPU time, which the tests are short of.
const lessCollecting = "GOGC=300"

// Start runs both servers in group, with their files in dir.
func Start(ctx context.Context, group *process.Group, programs Programs, dir string) (*Server, error) {
	s := &Server{CAFile: filepath.Join(dir, "ca.pem"), AdminToken: rand.Text()}
	tokens := filepath.Join(dir, "tokens.csv")
	tokensErr := os.WriteFile(tokens, []byte(s.AdminToken+",admin,admin,system:masters\n"), 0o600)
	// Left to itself, envtest would let the servers outlive a parent that is killed.
	etcd, etcdErr := group.NewLauncher(dir, programs.Etcd, "ETCD_UNSUPPORTED_ARCH="+runtime.GOARCH, lessCollecting)
	server, serverErr := group.NewLauncher(dir, programs.APIServer, lessCollecting)
	ports, portsErr := process.FreePorts(ctx, 2)
	if err := errors.Join(tokensErr, etcdErr, serverErr, portsErr); err != nil {
		return nil, err
	}

	plane := envtest.ControlPlane{
		Etcd: &envtest.Etcd{
			Path: etcd.Path, Out: etcd.Stdout, DataDir: filepath.Join(dir, "data"), StartTimeout: process.StartTimeout,
			URL: &url.URL{Scheme: "http", Host: "127.0.0.1:" + strconv.Itoa(ports[0])},
		},
		APIServer: &envtest.APIServer{Path: server.Path, Out: server.Stdout, CertDir: dir, StartTimeout: process.StartTimeout},
	}
	plane.APIServer.ListenAddr = envtest.ListenAddr{Address: "127.0.0.1", Port: strconv.Itoa(ports[1])}
	plane.APIServer.Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none"). // the reconciler refuses a loopback address
		Set("token-auth-file", tokens).          // a client certificate cannot pass the proxy
		Set("enable-priority-and-fairness", "false")

	started := make(chan error, 1)
	go func() { started <- plane.Start() }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-started:
		if err != nil {
			return nil, fmt.Errorf("%w\netcd: %s\nkube-apiserver: %s", err, etcd.LogTail(), server.LogTail())
		}
	}
	s.URL = "https://" + plane.APIServer.HostPort()
	return s, os.WriteFile(s.CAFile, plane.APIServer.CA, 0o600)
}

// InstallCRDs creates the CRDs in dir, and waits until all are served.
func (s *Server) InstallCRDs(dir string) error {
	log.SetLogger(logr.Discard()) // or envtest prints a stack trace about the lack of one
	_, err := envtest.InstallCRDs(s.Config(), envtest.CRDInstallOptions{Paths: []string{dir}, ErrorIfPathMissing: true, MaxTime: process.StartTimeout})
	return err
}
