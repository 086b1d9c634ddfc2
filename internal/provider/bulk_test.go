package provider_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-reconcile/internal/provider"
	"terraform-provider-reconcile/internal/testing/acctest"
)

// twin puts each call to the provider's server and to the bare framework, and compares their replies.
type twin struct {
	tfprotov6.ProviderServer
	framework tfprotov6.ProviderServer
	t         *testing.T
	whole     tftypes.Type
}

func newTwin(s *stage, server tfprotov6.ProviderServer) twin {
	framework := providerserver.NewProtocol6(provider.New(acctest.Version))()
	schemas, err := server.GetProviderSchema(s.t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	s.check(err)
	return twin{server, framework, s.t, schemas.ResourceSchemas[s.typeName].ValueType()}
}

func both[Req, Resp any](ctx context.Context, t *testing.T, req Req, server, framework func(context.Context, Req) (Resp, error)) (got, want Resp) {
	t.Helper()
	want, err := framework(ctx, req)
	if err == nil {
		got, err = server(ctx, req)
	}
	if err != nil {
		t.Fatal(err)
	}
	return got, want
}

func (w twin) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	got, _ := both(ctx, w.t, req, w.ProviderServer.ConfigureProvider, w.framework.ConfigureProvider)
	return got, nil
}

func (w twin) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	got, want := both(ctx, w.t, req, w.ProviderServer.ValidateResourceConfig, w.framework.ValidateResourceConfig)
	same(w.t, "a validation's diagnostics", got.Diagnostics, want.Diagnostics)
	return got, nil
}

func (w twin) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	got, want := both(ctx, w.t, req, w.ProviderServer.ReadResource, w.framework.ReadResource)
	w.sameValue("a refresh's state", got.NewState, want.NewState)
	same(w.t, "a refresh's private state", string(got.Private), string(want.Private))
	same(w.t, "a refresh's identity", got.NewIdentity, want.NewIdentity)
	same(w.t, "a refresh's diagnostics", got.Diagnostics, want.Diagnostics)
	return got, nil
}

func (w twin) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	got, want := both(ctx, w.t, req, w.ProviderServer.PlanResourceChange, w.framework.PlanResourceChange)
	w.sameValue("a plan", got.PlannedState, want.PlannedState)
	same(w.t, "a plan's private state", string(got.PlannedPrivate), string(want.PlannedPrivate))
	same(w.t, "a plan's identity", got.PlannedIdentity, want.PlannedIdentity)
	same(w.t, "a plan's replacements", len(got.RequiresReplace), len(want.RequiresReplace))
	same(w.t, "a plan's diagnostics", got.Diagnostics, want.Diagnostics)
	return got, nil
}

func (w twin) sameValue(what string, got, want *tfprotov6.DynamicValue) {
	w.t.Helper()
	if !bytes.Equal(got.MsgPack, want.MsgPack) {
		a, _ := got.Unmarshal(w.whole)
		b, _ := want.Unmarshal(w.whole)
		if !a.Equal(b) {
			w.t.Errorf("%s is\n%v\nand the framework's is\n%v", what, a, b)
		}
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		a, _ := json.Marshal(got)
		b, _ := json.Marshal(want)
		t.Errorf("%s: got %s, and the framework gives %s", what, a, b)
	}
}

// applyingTwin also compares updates, which can be made twice.
type applyingTwin struct{ twin }

func (w applyingTwin) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	got, want := both(ctx, w.t, req, w.ProviderServer.ApplyResourceChange, w.framework.ApplyResourceChange)
	w.sameValue("an update's state", got.NewState, want.NewState)
	same(w.t, "an update's diagnostics", got.Diagnostics, want.Diagnostics)
	return got, nil
}

// appliedBesideTwin compares the plan of a create, and returns an applied resource whose later calls are compared too.
func appliedBesideTwin(t *testing.T, s *stage) *acctest.Direct {
	t.Helper()
	wrap := func(server tfprotov6.ProviderServer) tfprotov6.ProviderServer {
		return applyingTwin{newTwin(s, server)}
	}
	fresh := s.direct()
	fresh.Wrap = wrap
	fresh.Plan(s.Arguments(first)).Did(t, acctest.Create)

	resource := s.applied()
	resource.Wrap = wrap
	return resource
}

func TestMapsThatAreCarriedPastTheFrameworkGetItsReplies(t *testing.T) {
	t.Parallel()
	s := subjectNamed("security_group_rules").stage(t)
	group := fmt.Sprintf("security_group_id = %q", s.ImportID())
	resource := appliedBesideTwin(t, s)
	for _, rules := range []string{
		`rules = { ssh = { direction = "ingress", protocol = "6", port_range_min = 22, remote_ip_prefix = "10.0.0.0/8" } }`,
		`allow = { ssh = "ingress tcp 22 from 10.0.0.0/8" }`,
		`allow = { ssh = "ingress tcp 22,2222 from 10.0.0.0/8" }`,
		`allow = {}`,
		`rules = { out = { direction = "egress" } }`,
	} {
		resource.Apply(group, rules).Did(t, acctest.Update)
	}
	resource.Plan(group, `rules = { out = { direction = "EGRESS", remote_ip_prefix = "0.0.0.0/0" } }`).Did(t, acctest.NoOp)
	resource.PlanDestroy().Did(t, acctest.Delete)

	// A destroy that fails has to leave the maps in state.
	before := resource.Value("rules")
	s.SetPauseMark(true)
	if outcome := resource.ApplyPlan(t.Context(), resource.ForcedDestroy()); outcome.Errors == "" || !resource.Value("rules").Equal(before) {
		t.Errorf("a refused destroy said %q and left %v", outcome.Errors, resource.Value("rules"))
	}
	s.SetPauseMark(false)
}

func TestAZonesRecordSetsThatAreCarriedPastTheFrameworkGetItsReplies(t *testing.T) {
	t.Parallel()
	s := zoneRecordsSubject.stage(t)
	resource := appliedBesideTwin(t, s)
	resource.Plan(s.Arguments(first)).Did(t, acctest.NoOp)
	resource.Apply(s.Arguments(second)).Did(t, acctest.Update)
	s.Fill(first)
	resource.Apply(s.Arguments(second)).Did(t, acctest.Update)
	zone, _, _ := strings.Cut(s.Arguments(first), "\n")
	for _, sets := range []string{`record_sets = { "api/A" = "300 10.0.0.6" }`, `record_sets = { "api/A" = "60 10.0.0.6" }`, `record_sets = {}`} {
		resource.Apply(zone, sets).Did(t, acctest.Update)
		resource.Plan(zone, sets).Did(t, acctest.NoOp)
	}
	for _, bad := range []string{`record_sets = { "api/A" = null }`, `record_sets = { "api/A" = "300 nonsense" }`, ""} {
		if resource.Plan(zone, bad).Errors == "" {
			t.Errorf("%q was taken", bad)
		}
	}
	resource.PlanDestroy().Did(t, acctest.Delete)
}
