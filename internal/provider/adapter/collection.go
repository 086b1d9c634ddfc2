package adapter

import (
	"context"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/ledger"
)

// Lifecycle is the attributes that every resource has, for a [Collection]'s model to embed.
type Lifecycle = lifecycle

// Collection is the adapter's part of a resource whose lifecycle applies to each of many objects, which a
// [Resource] cannot express. The resource embeds it, and plans and applies for itself.
type Collection struct {
	// Name is the resource type without the provider's prefix, and Noun names what it holds within a sentence.
	Name, Noun string
	// MemberNoun is the [engine.ObjectType.Noun] of its members, under which single resources hold them.
	MemberNoun string
	session    *Session
}

// AddCollection offers a collection. A [Bulk] carries its map of members, so each of its methods starts with [Restore].
func (s *Surface) AddCollection(typeName, members string, newResource func() resource.Resource) {
	s.addResource(typeName, newResource, []string{members})
}

// Metadata implements resource.Resource. The ID changes when an import is adopted.
func (c *Collection) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName, resp.ResourceBehavior.MutableIdentity = c.TypeName(), true
}

// TypeName is the resource type.
func (c *Collection) TypeName() string { return typeName(c.Name) }

// Configure implements resource.ResourceWithConfigure.
func (c *Collection) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	c.session = sessionFrom(req.ProviderData)
}

// IdentitySchema implements resource.ResourceWithIdentity.
func (*Collection) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"id": identityschema.StringAttribute{Description: "The resource's import ID.", RequiredForImport: true},
	}}
}

// SetIdentity sets the identity, if the CLI has them.
func (*Collection) SetIdentity(ctx context.Context, identity *tfsdk.ResourceIdentity, id types.String, diags *diag.Diagnostics) {
	setIdentity(ctx, identity, id, diags)
}

// WithLifecycle returns a schema of the attributes and those of [Lifecycle].
func (*Collection) WithLifecycle(ctx context.Context, timeout time.Duration, attributes map[string]schema.Attribute) schema.Schema {
	whole := lifecycleSchema(ctx, timeout)
	whole.Blocks["timeouts"] = timeoutsBlock(ctx, minutes(timeout)+" more than twice the time that the backend's limit on writes needs")
	maps.Copy(whole.Attributes, attributes)
	return whole
}

// Engine is nil while the provider's owner is not known.
func (c *Collection) Engine() *engine.Engine {
	if c.session == nil {
		return nil
	}
	return c.session.engine
}

// Usable reports whether the backend can be reached and nothing has gone wrong so far.
func (c *Collection) Usable(diags *diag.Diagnostics) bool {
	if c.Engine() == nil {
		c.session.failUnknownOwner(diags)
	}
	return !diags.HasError()
}

// Policy returns what the user allows, and false if that is not known yet.
func (c *Collection) Policy(of *Lifecycle) (engine.Policy, bool) {
	return c.session.policy(of), of.policyKnown()
}

// Imported gives a resource the lifecycle that an import has until it is configured.
func (*Collection) Imported(of *Lifecycle) {
	of.setPolicy(of.policy())
	of.Managed = types.BoolValue(false)
}

// SameArguments reports whether two resources have the same lifecycle arguments.
func (*Collection) SameArguments(a, b *Lifecycle) bool { return a.sameArguments(b) }

// ReadTimeout is the default for a refresh.
func (*Collection) ReadTimeout() time.Duration { return readTimeout }

// Lines is a list of strings.
func (*Collection) Lines(texts []string) types.List { return lines(texts) }

// Warn reports notices.
func (c *Collection) Warn(diags *diag.Diagnostics, notices ...engine.Notice) {
	c.session.warn(diags, notices...)
}

// Fail reports a notice as an error.
func (c *Collection) Fail(diags *diag.Diagnostics, notice engine.Notice) {
	c.session.fail(diags, notice)
}

// FailPlan is Fail for the plan of a resource that is to stay.
func (c *Collection) FailPlan(diags *diag.Diagnostics, notice engine.Notice) {
	c.session.fail(diags, adding(notice, wayPastPlan))
}

// Ahead words a refusal for a plan.
func (*Collection) Ahead(notice engine.Notice) engine.Notice { return refusal(notice).ahead() }

// Foresee is Warn for the plan of a resource that is to stay.
func (c *Collection) Foresee(diags *diag.Diagnostics, notice engine.Notice) {
	c.session.foresee(diags, notice)
}

// Failure words the error of a create, an update or a destroy.
func (c *Collection) Failure(intent engine.Intent, name string, err error) engine.Notice {
	operations := map[engine.Intent]operation{engine.IntentCreate: creating, engine.IntentKeep: updating, engine.IntentDestroy: destroying}
	return c.words(name).failure(operations[intent], err)
}

// ReadFailure words the error of a refresh.
func (c *Collection) ReadFailure(name string, err error) engine.Notice {
	return c.words(name).failure(reading, err)
}

// Unchecked words the error of a look that a plan can do without.
func (c *Collection) Unchecked(name string, err error) engine.Notice {
	return c.words(name).unchecked(err)
}

// BlindAdoption warns of an adoption whose objects are not known.
func (c *Collection) BlindAdoption() engine.Notice { return blindAdoption(c.TypeName()) }

// Paused words the refusal of what a pause forbids, such as being "destroyed".
func (c *Collection) Paused(name, fate string) engine.Notice {
	return engine.Notice{
		Summary: "A paused resource cannot be " + fate,
		Detail:  "Pausing stops every write to " + name + ". " + wayUnpause + ". Or " + wayRemove + ".",
	}
}

func (c *Collection) words(name string) wording {
	return wording{typeName: c.TypeName(), noun: c.Noun, name: name}
}

// Preview returns the context for a plan's look at the backend, or false if this plan only repeats an earlier one.
// timeout is that of the operation, to which the look leaves most.
func (c *Collection) Preview(ctx context.Context, id string, timeout time.Duration) (context.Context, context.CancelFunc, bool) {
	limit := min(longestPreview, timeout/3)
	ctx, cancel := context.WithTimeout(ctx, limit)
	return ctx, func() {
		if ctx.Err() != nil && c.session != nil {
			c.session.lost.Store(c.wholeKey(id), c.session.lost.Load(c.wholeKey(id))+limit)
		}
		cancel()
	}, c.Engine() != nil && !c.Applying()
}

// LostTime returns, once, how much of an operation's timeout its previews have spent on a backend that did not answer.
func (c *Collection) LostTime(id string) time.Duration { return c.session.lost.Take(c.wholeKey(id)) }

// Applying reports whether the command has begun to write, after which its plans only repeat earlier ones.
func (c *Collection) Applying() bool { return c.session.applying.Load() }

// BeginApply is called before a create, an update or a destroy.
func (c *Collection) BeginApply() { c.session.applying.Store(true) }

func (c *Collection) wholeKey(id string) string { return engine.Key(c.Noun, id) }

// DeclareWhole tells the ledger what the resource does with its collection.
func (c *Collection) DeclareWhole(id string, action ledger.Action) ledger.Conflict {
	return c.declare(c.wholeKey(id), action)
}

// Declare tells the ledger what the resource does with a member.
func (c *Collection) Declare(id string, action ledger.Action) ledger.Conflict {
	return c.declare(engine.Key(c.MemberNoun, id), action)
}

func (c *Collection) declare(key string, action ledger.Action) ledger.Conflict {
	if c.Engine() == nil {
		return ledger.None
	}
	return c.session.ledger().Declare(key, action)
}

// WasRead reports whether this command has refreshed the resource, which an apply never does.
func (c *Collection) WasRead(id string) bool {
	return c.Engine() != nil && c.session.ledger().Has(c.wholeKey(id), ledger.Refresh)
}

// MayBeTainted reports whether a collection has been refreshed and not planned. See [planner.replacesTainted].
func (c *Collection) MayBeTainted(id string) bool {
	return c.WasRead(id) && !c.session.ledger().Has(c.wholeKey(id), ledger.Keep, ledger.Leave)
}

// RestsOn tells the ledger of the parent of a collection that stays.
func (c *Collection) RestsOn(parent Base, paused bool, diags *diag.Diagnostics) {
	c.session.need(diags, parent, paused)
}

// IsReplaced reports whether this plan replaces a parent.
func (c *Collection) IsReplaced(parent Base) bool { return c.session.isReplaced(parent) }

// ParentDiffers words the refusal of an update whose parent turns out to be another.
func (c *Collection) ParentDiffers(name, attribute string) engine.Notice {
	return c.words(name).parentDiffers(attribute)
}
