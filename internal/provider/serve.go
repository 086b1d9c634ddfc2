package provider

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// Serve runs the provider until Terraform stops it. With debug, it prints how Terraform attaches.
func Serve(version string, debug bool) error {
	framework, ok := providerserver.NewProtocol6(New(version))().(frameworkServer)
	if !ok {
		return errors.New("the plugin framework does not serve list resources")
	}
	var options []tf6server.ServeOpt
	if debug {
		options = append(options, tf6server.WithManagedDebug())
	} else if err := silenceUnreadLogs(); err != nil {
		return err
	}
	return tf6server.Serve(Address, func() tfprotov6.ProviderServer { return server{framework} }, options...)
}

// silenceUnreadLogs turns logging off unless the user has asked for some. Otherwise the SDKs write every trace
// line for Terraform to parse and drop, which takes a quarter of the provider's CPU time.
func silenceUnreadLogs() error {
	asked := slices.ContainsFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return value != "" && (strings.HasPrefix(name, "TF_LOG") || name == "TF_TEMP_LOG_PATH")
	})
	if asked {
		return nil
	}
	var err error
	for _, logger := range []string{"SDK", "SDK_PROTO", "SDK_FRAMEWORK", "PROVIDER_RECONCILE"} {
		err = errors.Join(err, os.Setenv("TF_LOG_"+logger, "off"))
	}
	return err
}

type frameworkServer = tfprotov6.ProviderServerWithListResource //nolint:staticcheck // ProviderServer does not have these methods yet.

// server detaches the context of each call that Terraform makes once for every resource. The framework keeps
// all contexts until the process ends, and with them their loggers and gRPC streams.
type server struct{ frameworkServer }

func (s server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return detach(ctx, req, s.frameworkServer.ValidateResourceConfig)
}

func (s server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return detach(ctx, req, s.frameworkServer.UpgradeResourceState)
}

func (s server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return detach(ctx, req, s.frameworkServer.ReadResource)
}

func (s server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return detach(ctx, req, s.frameworkServer.PlanResourceChange)
}

func (s server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return detach(ctx, req, s.frameworkServer.ApplyResourceChange)
}

// detach gives call a context that follows ctx, and holds nothing of it once call has returned.
func detach[Req, Resp any](ctx context.Context, req Req, call func(context.Context, Req) (Resp, error)) (Resp, error) {
	values := &detachable{Context: context.Background()}
	values.from.Store(&ctx)
	defer values.from.Store(nil)
	detached, cancel := context.WithCancel(values)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return call(detached, req)
}

type detachable struct {
	context.Context
	from atomic.Pointer[context.Context]
}

func (l *detachable) Value(key any) any {
	if from := l.from.Load(); from != nil {
		return (*from).Value(key)
	}
	return nil
}
