//go:build noenvtest

package apiserver

import (
	"context"
	"errors"

	"terraform-provider-reconcile/internal/testing/sandbox/process"
)

// envtest takes minutes to compile for the race detector, and tests of the other backends never call it.
var errNoEnvtest = errors.New("this program was built with the tag noenvtest, so it cannot set up an API server")

// Start fails in this build.
func Start(context.Context, *process.Group, Programs, string) (*Server, error) {
	return nil, errNoEnvtest
}

// InstallCRDs fails in this build.
func (*Server) InstallCRDs(string) error { return errNoEnvtest }
