// Package sandbox runs local backends for the tests, the demo and benchmarks: real Keystone and Neutron, real etcd
// and kube-apiserver, and a simulator of Azure Private DNS. It is never linked into the provider.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/neutron"
	"terraform-provider-reconcile/internal/testing/sandbox/process"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

// ErrUnavailable marks a backend whose programs cannot be had on this system.
var ErrUnavailable = errors.New("not available on this system")

// InCI reports whether a backend that is not available is a failure.
func InCI() bool {
	ci, _ := strconv.ParseBool(os.Getenv("CI"))
	return ci
}

// Servers owns server processes and their files. None of them outlives Stop or this process.
type Servers struct {
	// Dir is a private directory.
	Dir string

	group     *process.Group
	removeDir func()
}

// NewServers starts with no server. The caller must Stop it.
func NewServers() (*Servers, error) {
	dir, removeDir, err := process.TempDir()
	if err != nil {
		return nil, err
	}
	group, err := process.NewGroup()
	if err != nil {
		removeDir()
		return nil, err
	}
	return &Servers{Dir: dir, group: group, removeDir: removeDir}, nil
}

// Stop kills the servers and removes their files.
func (s *Servers) Stop() {
	s.group.Kill()
	s.removeDir()
}

// StartOpenStack starts the default release of Keystone and Neutron.
func (s *Servers) StartOpenStack(ctx context.Context) (*neutron.Cloud, error) {
	release, err := toolbox.OpenStackRelease("")
	if err != nil {
		return nil, err
	}
	return s.StartOpenStackRelease(ctx, release)
}

// StartOpenStackRelease starts Keystone and Neutron.
func (s *Servers) StartOpenStackRelease(ctx context.Context, release toolbox.OpenStack) (*neutron.Cloud, error) {
	python, err := release.Python(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	dir, err := os.MkdirTemp(s.Dir, "openstack-")
	if err != nil {
		return nil, err
	}
	return neutron.Start(ctx, s.group, python, release.Neutron, dir)
}

// StartBareKubernetes starts etcd and a kube-apiserver with nothing in it.
func (s *Servers) StartBareKubernetes(ctx context.Context) (*apiserver.Server, error) {
	etcd, etcdErr := toolbox.Etcd.Path(ctx)
	server, serverErr := toolbox.KubeAPIServer.Path(ctx)
	if err := errors.Join(etcdErr, serverErr); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	dir, err := os.MkdirTemp(s.Dir, "kubernetes-")
	if err != nil {
		return nil, err
	}
	return apiserver.Start(ctx, s.group, apiserver.Programs{Etcd: etcd, APIServer: server}, dir)
}

// StartKubernetes starts a kube-apiserver and makes it a hub.
func (s *Servers) StartKubernetes(ctx context.Context) (*apiserver.Server, error) {
	server, err := s.StartBareKubernetes(ctx)
	if err != nil {
		return nil, err
	}
	return server, MakeHub(ctx, server)
}

// MakeHub installs the CRDs, and the clusters that the examples use.
func MakeHub(ctx context.Context, server *apiserver.Server) error {
	crds, err := toolbox.CRDs(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	admin, err := server.Admin()
	if err != nil {
		return err
	}
	if err := server.InstallCRDs(crds); err != nil {
		return err
	}
	return admin.SeedHub(ctx)
}
