package adapter

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-reconcile/internal/engine"
)

// managed serves one resource type to Terraform. The framework makes one for each call.
type managed[M any, S engine.Spec, L any] struct {
	kind    *Resource[M, S, L]
	session *Session
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
	resource.ResourceWithIdentity
	resource.ResourceWithMoveState
	resource.ResourceWithUpgradeState
} = (*managed[struct{}, engine.Spec, struct{}])(nil)

func (k *Resource[M, S, L]) newResource() resource.Resource {
	r := &managed[M, S, L]{kind: k, session: &Session{}}
	if len(k.Bulk) > 0 {
		return bulky[M, S, L]{r}
	}
	return r
}

func (r *managed[M, S, L]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.kind.typeName()
	resp.ResourceBehavior.MutableIdentity = r.kind.AssignsID || len(r.kind.Renames) > 0
}

func (r *managed[M, S, L]) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = lifecycleSchema(ctx, r.kind.Timeout)
	if r.kind.Members != nil {
		resp.Schema.Blocks["timeouts"] = timeoutsBlock(ctx, minutes(r.kind.Timeout)+" more than twice the time that the backend allows for writing every member")
	}
	maps.Copy(resp.Schema.Attributes, r.kind.Attributes)
	maps.Copy(resp.Schema.Blocks, r.kind.Blocks)
	resp.Schema.Version = int64(len(r.kind.Upgrades))
	resp.Schema.MarkdownDescription = r.kind.Description
	fixed := slices.DeleteFunc(slices.Concat(r.kind.Address, r.kind.Immutable), func(name string) bool { return slices.Contains(r.kind.Renames, name) })
	if len(fixed) > 0 {
		resp.Schema.MarkdownDescription += "\n\nA change to `" + enumerate(fixed, "`, `", "` or `") + "` replaces the object."
	}
}

func (r *managed[M, S, L]) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.session = sessionFrom(req.ProviderData)
}

func (r *managed[M, S, L]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	c := r.kind.codec(ctx, &resp.Diagnostics)
	own := c.split(ctx, req.Config.Raw).own
	if r.session.ready() {
		r.session.written.add(r.writtenKey(own), own)
	}
	if r.kind.Validate == nil {
		return
	}
	config := c.decode(ctx, own)
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(r.kind.Validate(ctx, config)...)
	}
}

func (r *managed[M, S, L]) reconciler() engine.Reconciler[S, L] {
	return engine.Reconciler[S, L]{Engine: r.session.engine, Type: r.kind.Driver()}
}

func (r *managed[M, S, L]) key(id string) string { return r.reconciler().Key(id) }

func (r *managed[M, S, L]) spec(ctx context.Context, c codec[M], own values) S {
	var spec S
	model := c.decode(ctx, r.kind.known(own))
	if c.diags.HasError() {
		return spec
	}
	spec, diags := r.kind.Spec(ctx, model)
	c.diags.Append(diags...)
	return spec
}

func (r *managed[M, S, L]) configuredSpec(ctx context.Context, c codec[M], own values, config *instance) S {
	spec := r.spec(ctx, c, own)
	if r.kind.AsConfigured == nil {
		return spec
	}
	return r.kind.AsConfigured(spec, c.decode(ctx, config.own))
}

// project returns the attributes as the object has them.
func (r *managed[M, S, L]) project(ctx context.Context, c codec[M], prior values, view View[M, L]) values {
	view.Prior = c.decode(ctx, prior.known())
	model, diags := r.kind.Model(ctx, view)
	c.diags.Append(diags...)
	if diags.HasError() {
		return prior.known()
	}
	return c.encode(ctx, model)
}

func (r *managed[M, S, L]) wording(spec S) wording {
	words := wording{
		typeName: r.kind.typeName(), noun: r.kind.Driver().Noun, name: spec.String(), importID: spec.ImportID(),
		owner: r.session.engine.Owners().Current,
	}
	if members := r.kind.Members; members != nil {
		words.memberNoun, words.parent = members.Noun, members.Parent(spec)
	}
	return words
}

// usable reports whether the session can reach a backend and nothing has gone wrong so far.
func (r *managed[M, S, L]) usable(diags *diag.Diagnostics) bool {
	if !r.session.ready() {
		r.session.failUnknownOwner(diags)
	}
	return !diags.HasError()
}

func enumerate(items []string, comma, last string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], comma) + last + items[len(items)-1]
}
