package adapter

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-reconcile/internal/engine"
)

// Shortcut answers the calls of an everyday plan without the framework, which walks the whole schema for each part
// of each value several times a call. It runs the resource's own code, and gives the replies that the framework would.
// Each method returns nil, having done nothing, for a call that is not an everyday one.
type Shortcut interface {
	Upgrade(ctx context.Context, session *Session, req *tfprotov6.UpgradeResourceStateRequest) *tfprotov6.UpgradeResourceStateResponse
	Read(ctx context.Context, session *Session, req *tfprotov6.ReadResourceRequest) *tfprotov6.ReadResourceResponse
	Plan(ctx context.Context, session *Session, req *tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse
	// Bulk lightens the calls that are left to the framework.
	Bulk(ctx context.Context) Bulk
}

type shortcut[M any, S engine.Spec, L any] struct{ kind *Resource[M, S, L] }

func (s shortcut[M, S, L]) Bulk(ctx context.Context) Bulk {
	return Bulk{whole: s.kind.shape(ctx).whole, names: s.kind.Bulk}
}

// Upgrade takes a state of the current schema. It also tells the session of the resource, for which the framework has no hook.
func (s shortcut[M, S, L]) Upgrade(ctx context.Context, session *Session, req *tfprotov6.UpgradeResourceStateRequest) *tfprotov6.UpgradeResourceStateResponse {
	shape := s.kind.shape(ctx)
	state, ok := currentState(req, shape.whole)
	if !ok {
		return nil
	}
	if session != nil && session.ready() {
		(&managed[M, S, L]{kind: s.kind, session: session}).noteLoaded(state)
	}
	if !shape.plain {
		return nil
	}
	return unchanged(state)
}

// Read takes a resource that has been applied.
func (s shortcut[M, S, L]) Read(ctx context.Context, session *Session, req *tfprotov6.ReadResourceRequest) *tfprotov6.ReadResourceResponse {
	var diags diag.Diagnostics
	c, shape := s.kind.codec(ctx, &diags), s.kind.shape(ctx)
	store, raw, ok := s.open(ctx, session, req.Private, req.CurrentState)
	if !ok {
		return nil
	}
	state, kept := c.split(ctx, raw), loadPrivate(ctx, store, &diags)
	if diags.HasError() || kept.Unapplied || kept.Creating {
		return nil
	}

	resp := &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private}
	identity := map[string]tftypes.Value{"id": tftypes.NewValue(tftypes.String, state.ID.ValueString())}
	resp.NewIdentity = &tfprotov6.ResourceIdentityData{IdentityData: pack(tftypes.NewValue(identityType, identity), &diags)}
	switch (&managed[M, S, L]{kind: s.kind, session: session}).refresh(ctx, c, state, &kept) {
	case gone:
		resp.NewState = pack(tftypes.NewValue(shape.whole, nil), &diags)
	case refreshed:
		resp.NewState = pack(c.join(ctx, state, shape.whole), &diags)
		kept.save(ctx, store, &diags)
		resp.Private = store.encode(&diags)
	case asItWas:
	}
	resp.Diagnostics = toProtocol(diags)
	return resp
}

// Plan takes a resource with nothing to change.
func (s shortcut[M, S, L]) Plan(ctx context.Context, session *Session, req *tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse {
	var diags diag.Diagnostics
	c, shape := s.kind.codec(ctx, &diags), s.kind.shape(ctx)
	if req.PriorState == nil || req.ProposedNewState == nil || req.Config == nil || !shape.proposesNothing(req.PriorState, req.ProposedNewState) {
		return nil
	}
	store, state, ok := s.open(ctx, session, req.PriorPrivate, req.PriorState)
	config, err := req.Config.Unmarshal(shape.whole)
	if !ok || err != nil || !shape.keepsDefaults(unpack(config, &diags), unpack(state, &diags)) {
		return nil
	}
	p := (&managed[M, S, L]{kind: s.kind, session: session}).planner(ctx, c, store, config, state, state)
	if diags.HasError() || p.kept.Pending || len(p.kept.Configured) > 0 {
		return nil
	}
	if p.customise(ctx); len(diags) > 0 {
		return nil
	}
	edited := p.edited(p.plan.own)
	if !p.empty(edited) {
		return nil
	}

	defer session.holdings.enter(true)()
	p.written = session.written.take(p.writtenKey(p.config.own), p.config.own)
	p.update(ctx, edited)
	diags.Append(session.lateWarnings()...)
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState: req.PriorState, PlannedPrivate: req.PriorPrivate, PlannedIdentity: req.PriorIdentity, Diagnostics: toProtocol(diags),
	}
}

// open decodes a resource's stored parts. It reports false if there is no state, or the framework has notes of its own.
func (s shortcut[M, S, L]) open(ctx context.Context, session *Session, private []byte, state *tfprotov6.DynamicValue) (wirePrivate, tftypes.Value, bool) {
	var store wirePrivate
	shape := s.kind.shape(ctx)
	if !shape.plain || session == nil || !session.ready() || state == nil || json.Unmarshal(private, &store) != nil ||
		len(store) != 1 || store[privateKey] == nil {
		return nil, tftypes.Value{}, false
	}
	raw, err := state.Unmarshal(shape.whole)
	return store, raw, err == nil && !raw.IsNull()
}

// collectionShortcut only keeps the map of a collection's members from the framework, whose other work on one resource is small.
type collectionShortcut struct {
	schema  func(context.Context, resource.SchemaRequest, *resource.SchemaResponse)
	members string
}

func (s collectionShortcut) Bulk(ctx context.Context) Bulk {
	var resp resource.SchemaResponse
	s.schema(ctx, resource.SchemaRequest{}, &resp)
	return Bulk{whole: resp.Schema.Type().TerraformType(ctx), names: []string{s.members}}
}

// Upgrade takes a state of the current schema. The framework would only clear write-only arguments, which no state holds.
func (s collectionShortcut) Upgrade(ctx context.Context, _ *Session, req *tfprotov6.UpgradeResourceStateRequest) *tfprotov6.UpgradeResourceStateResponse {
	if state, ok := currentState(req, s.Bulk(ctx).whole); ok {
		return unchanged(state)
	}
	return nil
}

func (collectionShortcut) Read(context.Context, *Session, *tfprotov6.ReadResourceRequest) *tfprotov6.ReadResourceResponse {
	return nil
}

func (collectionShortcut) Plan(context.Context, *Session, *tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse {
	return nil
}

// currentState reports false for a state that needs an upgrade.
func currentState(req *tfprotov6.UpgradeResourceStateRequest, whole tftypes.Type) (tftypes.Value, bool) {
	if req.Version != 0 || req.RawState == nil {
		return tftypes.Value{}, false
	}
	return decodeState(req.RawState.JSON, whole)
}

func unchanged(state tftypes.Value) *tfprotov6.UpgradeResourceStateResponse {
	packed, err := tfprotov6.NewDynamicValue(state.Type(), state)
	if err != nil {
		return nil
	}
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &packed}
}

var identityType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{"id": tftypes.String}}

// wirePrivate is private state as the framework stores it.
type wirePrivate map[string][]byte

func (w wirePrivate) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) {
	return w[key], nil
}

func (w wirePrivate) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	w[key] = value
	return nil
}

func (w wirePrivate) encode(diags *diag.Diagnostics) []byte {
	data, err := json.Marshal(w)
	if err != nil {
		diags.AddError("Could not write private state", err.Error())
	}
	return data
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
