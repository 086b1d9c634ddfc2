package adapter

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-reconcile/internal/engine"
)

// Bulk carries a resource's large maps past the framework, which would walk the schema for each part of them a dozen
// times a call. The framework handles the rest of the resource as ever. The zero Bulk carries nothing.
type Bulk struct {
	whole tftypes.Type
	names []string
}

// carried is the maps of one call, by the value that they came from. result is what the reply is to have.
type carried struct {
	names                       []string
	config, state, plan, result values
}

type carriedKey struct{}

// Validate makes a call to the framework without the maps.
func (b Bulk) Validate(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
	framework func(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error),
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	var diags diag.Diagnostics
	light, c := *req, &carried{names: b.names}
	if light.Config, c.config = b.takeOut(req.Config, nil, &diags); diags.HasError() {
		return framework(ctx, req)
	}
	return framework(context.WithValue(ctx, carriedKey{}, c), &light)
}

// Read makes a call to the framework without the maps.
func (b Bulk) Read(ctx context.Context, req *tfprotov6.ReadResourceRequest,
	framework func(context.Context, *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error),
) (*tfprotov6.ReadResourceResponse, error) {
	var diags diag.Diagnostics
	light, c := *req, &carried{names: b.names}
	if light.CurrentState, c.state = b.takeOut(req.CurrentState, nil, &diags); diags.HasError() {
		return framework(ctx, req)
	}
	c.result = c.state
	resp, err := framework(context.WithValue(ctx, carriedKey{}, c), &light)
	if err == nil {
		resp.NewState = b.putBack(resp.NewState, c.result, &resp.Diagnostics)
	}
	return resp, err
}

// Plan makes a call to the framework without the maps.
func (b Bulk) Plan(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
	framework func(context.Context, *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error),
) (*tfprotov6.PlanResourceChangeResponse, error) {
	var diags diag.Diagnostics
	light, c := *req, &carried{names: b.names}
	light.Config, c.config = b.takeOut(req.Config, nil, &diags)
	light.PriorState, c.state = b.takeOut(req.PriorState, nil, &diags)
	if light.ProposedNewState, c.plan = b.takeOut(req.ProposedNewState, c.state, &diags); diags.HasError() {
		return framework(ctx, req)
	}
	c.result = c.plan
	resp, err := framework(context.WithValue(ctx, carriedKey{}, c), &light)
	if err == nil {
		resp.PlannedState = b.putBack(resp.PlannedState, c.result, &resp.Diagnostics)
	}
	return resp, err
}

// Apply makes a call to the framework without the maps.
func (b Bulk) Apply(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
	framework func(context.Context, *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error),
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	var diags diag.Diagnostics
	light, c := *req, &carried{names: b.names}
	light.Config, c.config = b.takeOut(req.Config, nil, &diags)
	light.PriorState, c.state = b.takeOut(req.PriorState, nil, &diags)
	if light.PlannedState, c.plan = b.takeOut(req.PlannedState, nil, &diags); diags.HasError() {
		return framework(ctx, req)
	}
	c.result = c.state
	resp, err := framework(context.WithValue(ctx, carriedKey{}, c), &light)
	if err == nil {
		resp.NewState = b.putBack(resp.NewState, c.result, &resp.Diagnostics)
	}
	return resp, err
}

// takeOut returns a resource with null in place of each map, and the maps. One that differs from its prior value
// leaves an empty map instead, since the framework makes computed attributes unknown only if it sees a change.
func (b Bulk) takeOut(from *tfprotov6.DynamicValue, prior values, diags *diag.Diagnostics) (*tfprotov6.DynamicValue, values) {
	if len(b.names) == 0 || from == nil {
		return from, nil
	}
	rest, taken := without(b.unpack(from, diags), b.names, diags)
	if taken == nil {
		return from, nil
	}
	changed := values{}
	for name, value := range prior {
		if !value.Equal(taken[name]) {
			changed[name] = tftypes.NewValue(value.Type(), map[string]tftypes.Value{})
		}
	}
	return pack(with(rest, changed, diags), diags), taken
}

func (b Bulk) putBack(into *tfprotov6.DynamicValue, taken values, reply *[]*tfprotov6.Diagnostic) *tfprotov6.DynamicValue {
	if into == nil || taken == nil {
		return into
	}
	var diags diag.Diagnostics
	if raw := b.unpack(into, &diags); !diags.HasError() {
		into = pack(with(raw, taken, &diags), &diags)
	}
	*reply = append(*reply, toProtocol(diags)...)
	return into
}

func (b Bulk) unpack(packed *tfprotov6.DynamicValue, diags *diag.Diagnostics) tftypes.Value {
	raw, err := packed.Unmarshal(b.whole)
	if err != nil {
		diags.AddError("Could not read the resource's values", err.Error())
	}
	return raw
}

func without(raw tftypes.Value, names []string, diags *diag.Diagnostics) (rest tftypes.Value, taken values) {
	if raw.IsNull() || !raw.IsKnown() {
		return raw, nil
	}
	all, taken := unpack(raw, diags), values{}
	for _, name := range names {
		taken[name], all[name] = all[name], tftypes.NewValue(all[name].Type(), nil)
	}
	return tftypes.NewValue(raw.Type(), map[string]tftypes.Value(all)), taken
}

func with(raw tftypes.Value, taken values, diags *diag.Diagnostics) tftypes.Value {
	if raw.IsNull() || len(taken) == 0 {
		return raw
	}
	all := unpack(raw, diags)
	maps.Copy(all, taken)
	return tftypes.NewValue(raw.Type(), map[string]tftypes.Value(all))
}

// Restore puts the maps that a [Bulk] has carried into a request's values and the reply's, any of which may be nil.
// The function that it returns takes them out of the reply again.
func Restore(ctx context.Context, config, state, plan, reply *tftypes.Value, diags *diag.Diagnostics) func() {
	c, ok := ctx.Value(carriedKey{}).(*carried)
	if !ok {
		return func() {}
	}
	for into, taken := range map[*tftypes.Value]values{config: c.config, state: c.state, plan: c.plan, reply: c.result} {
		if into != nil {
			*into = with(*into, taken, diags)
		}
	}
	return func() { *reply, c.result = without(*reply, c.names, diags) }
}

// bulky is a resource whose maps a [Bulk] may have carried. It puts them back, so that managed sees no difference.
type bulky[M any, S engine.Spec, L any] struct{ *managed[M, S, L] }

func (r bulky[M, S, L]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer Restore(ctx, nil, &req.State.Raw, nil, &resp.State.Raw, &resp.Diagnostics)()
	r.managed.Read(ctx, req, resp)
}

func (r bulky[M, S, L]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	Restore(ctx, &req.Config.Raw, nil, nil, nil, &resp.Diagnostics)
	r.managed.ValidateConfig(ctx, req, resp)
}

func (r bulky[M, S, L]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	defer Restore(ctx, &req.Config.Raw, &req.State.Raw, &req.Plan.Raw, &resp.Plan.Raw, &resp.Diagnostics)()
	r.managed.ModifyPlan(ctx, req, resp)
}

func (r bulky[M, S, L]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer Restore(ctx, &req.Config.Raw, nil, &req.Plan.Raw, &resp.State.Raw, &resp.Diagnostics)()
	r.managed.Create(ctx, req, resp)
}

func (r bulky[M, S, L]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer Restore(ctx, &req.Config.Raw, &req.State.Raw, &req.Plan.Raw, &resp.State.Raw, &resp.Diagnostics)()
	r.managed.Update(ctx, req, resp)
}

func (r bulky[M, S, L]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer Restore(ctx, nil, &req.State.Raw, nil, &resp.State.Raw, &resp.Diagnostics)()
	r.managed.Delete(ctx, req, resp)
}

func pack(value tftypes.Value, diags *diag.Diagnostics) *tfprotov6.DynamicValue {
	packed, err := tfprotov6.NewDynamicValue(value.Type(), value)
	if err != nil {
		diags.AddError("Could not write state", err.Error())
	}
	return &packed
}

func toProtocol(diags diag.Diagnostics) (converted []*tfprotov6.Diagnostic) {
	for _, d := range diags {
		severity := tfprotov6.DiagnosticSeverityWarning
		if d.Severity() == diag.SeverityError {
			severity = tfprotov6.DiagnosticSeverityError
		}
		converted = append(converted, &tfprotov6.Diagnostic{Severity: severity, Summary: d.Summary(), Detail: d.Detail()})
	}
	return converted
}
