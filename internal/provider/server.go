package provider

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-reconcile/internal/provider/adapter"
)

type frameworkServer = tfprotov6.ProviderServerWithListResource //nolint:staticcheck // ProviderServer does not have these methods yet.

// server wraps the framework's. It carries large maps past it (see [adapter.Bulk]), and does its part for sets (see
// [adapter.Set]). And it detaches the context of each call that Terraform makes once for every resource, since the
// framework keeps them all until the process ends, and with them their loggers and gRPC streams.
type server struct {
	frameworkServer
	provider *reconcileProvider
	sets     func() adapter.ProviderSets
}

// NewServer returns the provider as Terraform meets it. getenv gives the switches of the run, such as RECONCILE_RESUME.
func NewServer(version string, getenv func(string) string) (tfprotov6.ProviderServer, error) {
	p := newProvider(version, getenv)
	framework, ok := providerserver.NewProtocol6(p)().(frameworkServer)
	if !ok {
		return nil, errors.New("the plugin framework does not serve list resources")
	}
	return server{framework, p, sync.OnceValue(func() adapter.ProviderSets { return adapter.SetsOf(context.Background(), p) })}, nil
}

func (s server) GetProviderSchema(ctx context.Context, req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.frameworkServer.GetProviderSchema(ctx, req)
	if err == nil {
		s.sets().Declare(resp)
	}
	return resp, err
}

func (s server) ValidateProviderConfig(ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	if refusal := s.sets().Settings.CheckSizes(ctx, req.Config); refusal != nil {
		return &tfprotov6.ValidateProviderConfigResponse{Diagnostics: refusal}, nil
	}
	return s.frameworkServer.ValidateProviderConfig(ctx, req)
}

func (s server) ValidateDataResourceConfig(ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	if refusal := s.sets().DataSources[req.TypeName].CheckSizes(ctx, req.Config); refusal != nil {
		return &tfprotov6.ValidateDataResourceConfigResponse{Diagnostics: refusal}, nil
	}
	return s.frameworkServer.ValidateDataResourceConfig(ctx, req)
}

func (s server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if refusal := s.sets().Resources[req.TypeName].CheckSizes(ctx, req.Config); refusal != nil {
		return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: refusal}, nil
	}
	return s.bulk(req.TypeName).Validate(ctx, req, detached(s.frameworkServer.ValidateResourceConfig))
}

func (s server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return detach(ctx, req, s.frameworkServer.UpgradeResourceState)
}

func (s server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return s.bulk(req.TypeName).Read(ctx, req, detached(s.frameworkServer.ReadResource))
}

func (s server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return s.bulk(req.TypeName).Plan(ctx, req, detached(s.frameworkServer.PlanResourceChange))
}

func (s server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return s.bulk(req.TypeName).Apply(ctx, req, detached(s.frameworkServer.ApplyResourceChange))
}

func (s server) bulk(typeName string) adapter.Bulk { return s.provider.surface.Types[typeName].Bulk() }

func detached[Req, Resp any](call func(context.Context, Req) (Resp, error)) func(context.Context, Req) (Resp, error) {
	return func(ctx context.Context, req Req) (Resp, error) { return detach(ctx, req, call) }
}

// detach gives call a context that follows ctx, and holds nothing of it once call has returned.
func detach[Req, Resp any](ctx context.Context, req Req, call func(context.Context, Req) (Resp, error)) (Resp, error) {
	values := &detachable{Context: context.Background()}
	values.from.Store(&ctx)
	defer values.from.Store(nil)
	own, cancel := context.WithCancel(values)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return call(own, req)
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
