package acctest

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Direct is one resource in a state of its own, driven through the provider's protocol with the calls
// that Terraform makes. It costs milliseconds where the CLI costs seconds, so it suits sweeps, and it
// shows warnings. A copy of a Direct is a copy of its state.
type Direct struct {
	Settings Settings
	// Resume gives each run RECONCILE_RESUME=true.
	Resume bool
	// Wrap, which is optional, stands between each run and its provider.
	Wrap     func(tfprotov6.ProviderServer) tfprotov6.ProviderServer
	t        testing.TB
	typeName string
	stored
}

type stored struct {
	state    tftypes.Value
	private  []byte
	identity *tfprotov6.ResourceIdentityData
	tainted  bool
}

// NewDirect returns a resource that is not in state yet.
func NewDirect(t testing.TB, settings Settings, typeName string) *Direct {
	return &Direct{Settings: settings, t: t, typeName: typeName}
}

// Plan is a saved plan.
type Plan struct {
	Outcome
	// Unknown lists the attributes that an update shows as known after apply.
	Unknown []string
	config  tftypes.Value
	prior   stored
	// overwrites is what the plan of a create has shown, which the plan during its apply must repeat.
	overwrites tftypes.Value
	// private is the planned private state, which Terraform passes to a delete.
	private []byte
}

// Overwrites returns the lines of a create's planned overwrites.
func (p Plan) Overwrites() string { return textOf(p.overwrites) }

func (s *session) overwrites(planned *tfprotov6.PlanResourceChangeResponse) tftypes.Value {
	return entries(s.decode(planned.PlannedState))["overwrites"]
}

// InState reports whether the resource is in state.
func (d *Direct) InState() bool { return !d.state.IsNull() }

// Tainted reports whether the resource is in state from a create that failed.
func (d *Direct) Tainted() bool { return d.tainted }

// Value returns an attribute from state.
func (d *Direct) Value(name string) tftypes.Value { return entries(d.state)[name] }

// Attribute returns a string or a boolean from state as text, a list of strings as lines, and null as nothing.
func (d *Direct) Attribute(name string) string { return textOf(d.Value(name)) }

func textOf(value tftypes.Value) string {
	var text string
	var flag bool
	var list []tftypes.Value
	switch {
	case value.IsNull() || value.As(&text) == nil:
		return text
	case value.As(&flag) == nil:
		return strconv.FormatBool(flag)
	case value.As(&list) == nil:
		lines := make([]string, len(list))
		for i, element := range list {
			lines[i] = textOf(element)
		}
		return strings.Join(lines, "\n")
	default:
		return value.String()
	}
}

// Plan validates, refreshes and plans a resource with the given lines in its block. It leaves state as it is.
func (d *Direct) Plan(lines ...string) Plan {
	d.t.Helper()
	ctx := d.t.Context()
	s := d.start(ctx)
	config := must(configValue(strings.Join(lines, "\n"), s.schema))(d.t)
	d.validate(ctx, s, config)
	return d.plan(ctx, s, config)
}

func (d *Direct) validate(ctx context.Context, s *session, config tftypes.Value) {
	s.ok(must(s.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName: d.typeName, Config: s.encode(config),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	}))(d.t).Diagnostics)
}

// PlanDestroy refreshes and plans the resource's removal.
func (d *Direct) PlanDestroy() Plan {
	d.t.Helper()
	s := d.start(d.t.Context())
	return d.plan(d.t.Context(), s, s.null())
}

// ForcedDestroy is a plan to destroy that the provider has not been asked about.
func (d *Direct) ForcedDestroy() Plan {
	return Plan{Outcome: Outcome{Action: Delete}, prior: d.stored, private: d.private}
}

func (d *Direct) plan(ctx context.Context, s *session, config tftypes.Value) Plan {
	d.load(ctx, s)
	prior := d.refresh(ctx, s, d.stored)
	if s.Errors != "" {
		return Plan{Outcome: s.Outcome}
	}
	s.Action = NoOp
	if config.IsNull() && prior.state.IsNull() {
		return Plan{Outcome: s.Outcome, prior: prior}
	}
	if prior.tainted && !config.IsNull() {
		planned := d.ask(ctx, s, config, stored{})
		s.Action = Replace
		return Plan{Outcome: s.Outcome, config: config, prior: prior, private: planned.PlannedPrivate}
	}
	var overwrites tftypes.Value
	var unknown []string
	planned := d.ask(ctx, s, config, prior)
	switch {
	case config.IsNull():
		s.Action = Delete
	case prior.state.IsNull():
		s.Action, overwrites = Create, s.overwrites(planned)
	case len(planned.RequiresReplace) > 0:
		s.Action = Replace
	case !s.decode(planned.PlannedState).Equal(prior.state):
		s.Action, unknown = Update, unknownIn(s.decode(planned.PlannedState))
	}
	return Plan{Outcome: s.Outcome, Unknown: unknown, config: config, prior: prior, overwrites: overwrites, private: planned.PlannedPrivate}
}

func unknownIn(resource tftypes.Value) []string {
	values := entries(resource)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool { return values[name].IsFullyKnown() })
}

// load shows the provider the resource's state, as Terraform does before all else.
func (d *Direct) load(ctx context.Context, s *session) {
	if d.InState() {
		raw := &tfprotov6.RawState{JSON: must(stateJSON(d.state))(d.t)}
		s.ok(must(s.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{TypeName: d.typeName, Version: s.schema.Version, RawState: raw}))(d.t).Diagnostics)
	}
}

func (d *Direct) refresh(ctx context.Context, s *session, from stored) stored {
	if from.state.IsNull() || s.Errors != "" {
		return from
	}
	read := must(s.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
		TypeName: d.typeName, CurrentState: s.encode(from.state), Private: from.private, CurrentIdentity: from.identity,
	}))(d.t)
	if !s.ok(read.Diagnostics) {
		return from
	}
	if state := s.decode(read.NewState); !state.IsNull() {
		return stored{state, read.Private, read.NewIdentity, from.tainted}
	}
	return stored{}
}

func (d *Direct) ask(ctx context.Context, s *session, config tftypes.Value, prior stored) *tfprotov6.PlanResourceChangeResponse {
	state, proposal := s.encode(prior.state), propose(s.schema.Block.Attributes, config, prior.state)
	proposed := s.encode(proposal)
	if !prior.state.IsNull() && proposal.Equal(prior.state) {
		// Terraform encodes equal values alike, and this library does not.
		proposed = state
	}
	planned := must(s.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: d.typeName, Config: s.encode(config), PriorState: state, PriorPrivate: prior.private,
		PriorIdentity: prior.identity, ProposedNewState: proposed,
	}))(d.t)
	s.ok(planned.Diagnostics)
	return planned
}

// ApplyPlan applies a saved plan in a new run of the provider. Cancelling ctx is Ctrl-C. The outcome
// holds the plan's diagnostics too.
func (d *Direct) ApplyPlan(ctx context.Context, plan Plan) Outcome {
	d.t.Helper()
	if plan.Errors != "" {
		return plan.Outcome
	}
	d.stored = plan.prior
	if plan.Action == NoOp {
		return plan.Outcome
	}
	s := d.start(ctx)
	s.Action, s.Warnings = plan.Action, plan.Warnings
	d.load(ctx, s)
	if plan.Action == Delete || plan.Action == Replace {
		d.change(ctx, s, s.null(), &tfprotov6.PlanResourceChangeResponse{PlannedState: s.encode(s.null()), PlannedPrivate: plan.private})
	}
	if plan.Action != Delete && s.Errors == "" {
		planned := d.ask(ctx, s, plan.config, d.stored)
		if again := s.overwrites(planned); plan.Action == Create && s.Errors == "" && textOf(again) != plan.Overwrites() {
			s.Errors = "Provider produced inconsistent final plan\n" + textOf(again)
		}
		d.change(ctx, s, plan.config, planned)
	}
	if strings.Contains(plan.Warnings, "will be refused") && strings.HasPrefix(s.Errors, "Could not") {
		d.t.Errorf("the apply does not give the refusal that the plan foresaw its summary:\n%s\n%s", plan.Warnings, s.Errors)
	}
	return s.Outcome
}

func (d *Direct) change(ctx context.Context, s *session, config tftypes.Value, planned *tfprotov6.PlanResourceChangeResponse) {
	if s.Errors != "" {
		return
	}
	applied := must(s.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: d.typeName, Config: s.encode(config), PriorState: s.encode(d.state),
		PlannedState: planned.PlannedState, PlannedPrivate: planned.PlannedPrivate, PlannedIdentity: planned.PlannedIdentity,
	}))(d.t)
	succeeded, state := s.ok(applied.Diagnostics), s.decode(applied.NewState)
	switch {
	case succeeded && config.IsNull():
		d.stored = stored{}
	case state.IsNull():
	case !succeeded && !d.InState():
		d.stored = stored{state: state, identity: applied.NewIdentity, tainted: true}
	default:
		if broken := brokenPromises(s.decode(planned.PlannedState), state); succeeded && len(broken) > 0 {
			d.t.Errorf("inconsistent result after apply, in %v", broken)
		}
		d.stored = stored{state, applied.Private, applied.NewIdentity, d.tainted}
	}
}

// Apply plans and applies a resource with the given lines in its block.
func (d *Direct) Apply(lines ...string) Outcome {
	d.t.Helper()
	return d.ApplyPlan(d.t.Context(), d.Plan(lines...))
}

// Destroy plans and applies the resource's removal.
func (d *Direct) Destroy() Outcome {
	d.t.Helper()
	return d.ApplyPlan(d.t.Context(), d.PlanDestroy())
}

// Import does what the import command does.
func (d *Direct) Import(id string) Outcome {
	d.t.Helper()
	ctx := d.t.Context()
	s := d.start(ctx)
	imported := must(s.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: d.typeName, ID: id}))(d.t)
	if s.ok(imported.Diagnostics) {
		first := imported.ImportedResources[0]
		if read := d.refresh(ctx, s, stored{s.decode(first.State), first.Private, first.Identity, false}); s.Errors == "" {
			d.stored = read
		}
	}
	return s.Outcome
}

// OK fails the test at once if the outcome has errors.
func (o Outcome) OK(t testing.TB) Outcome {
	t.Helper()
	if o.Errors != "" {
		t.Fatalf("%s failed:\n%s", o.Action, o.Errors)
	}
	return o
}

// Did fails the test at once unless the outcome is the given action, without errors.
func (o Outcome) Did(t testing.TB, action Action) Outcome {
	t.Helper()
	if o.OK(t).Action != action {
		t.Fatalf("the plan is %s, want %s\n%s", o.Action, action, o.Warnings)
	}
	return o
}
