// Package provider is the Terraform provider: its settings, and the families of resources that it offers.
package provider

import (
	"context"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/provider/inventory"
	"terraform-provider-reconcile/internal/redact"
)

// Address is where Terraform finds the provider.
const Address = "terraform.local/local/" + adapter.ProviderName

const (
	ownerVariable     = "RECONCILE_OWNER"
	maxPreviousOwners = 1000
)

type reconcileProvider struct {
	version   string
	getenv    func(string) string
	families  []adapter.Family
	surface   adapter.Surface
	inventory *inventory.Inventory
}

var _ interface {
	provider.ProviderWithListResources
	provider.ProviderWithFunctions
} = (*reconcileProvider)(nil)

// New returns the provider as the framework sees it, with lists for sets. Only [NewServer] is fit for Terraform.
func New(version string) provider.Provider { return newProvider(version, os.Getenv) }

func newProvider(version string, getenv func(string) string) *reconcileProvider {
	p := &reconcileProvider{version: version, getenv: getenv, families: families()}
	for _, family := range p.families {
		family.AddTo(&p.surface)
	}
	p.inventory = inventory.New(p.families)
	p.inventory.AddTo(&p.surface)
	return p
}

func (p *reconcileProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = adapter.ProviderName, p.version
}

func (p *reconcileProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages Azure private DNS, OpenStack security groups and Kubernetes objects beside " +
			"other tools and teams, with ownership written on each object.",
		Attributes: map[string]schema.Attribute{
			"owner": schema.StringAttribute{
				MarkdownDescription: "The name that marks this state's objects: a DNS label of up to 40 characters. " +
					"Give each state its own. Required, here or in `" + ownerVariable + "`.",
				Optional:   true,
				Validators: []validator.String{adapter.Check(mark.CheckOwner)},
			},
			"strict": schema.BoolAttribute{
				MarkdownDescription: "With `false`, a refusal that the plan foresees is a warning and not an error, so that the rest of a run " +
					"can go ahead in an emergency. The apply refuses the same things either way. Defaults to `" + adapter.StrictVariable + "`, or else `true`.",
				Optional: true,
			},
			"previous_owners": schema.ListAttribute{
				MarkdownDescription: fmt.Sprintf("Up to %d owners whose objects this one may take over: other values of `owner`, "+
					"or other tools by the names that errors give them, such as `capz:prod`.", maxPreviousOwners),
				ElementType: types.StringType,
				Optional:    true,
				Validators:  adapter.Set{Max: maxPreviousOwners, Each: []validator.String{stringvalidator.LengthAtLeast(1)}}.Validators(),
			},
		},
		Blocks: map[string]schema.Block{},
	}
	for _, family := range p.families {
		name, block := family.Block()
		resp.Schema.Blocks[name] = block
	}
}

func (p *reconcileProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var strict types.Bool
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("strict"), &strict)...)
	options := adapter.Options{
		Strict: strict.IsUnknown() || p.readSwitch(strict, adapter.StrictVariable, true, &resp.Diagnostics),
		Resume: p.readSwitch(types.BoolNull(), adapter.ResumeVariable, false, &resp.Diagnostics),
	}
	host := adapter.Host{
		UserAgent: fmt.Sprintf("terraform-provider-%s/%s Terraform/%s", adapter.ProviderName, p.version, req.TerraformVersion),
		Secrets:   &redact.Secrets{},
	}
	for _, family := range p.families {
		name, _ := family.Block()
		var settings types.Object
		resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root(name), &settings)...)
		resp.Diagnostics.Append(family.Configure(ctx, settings, host)...)
		p.inventory.Configure(name, settings)
	}

	session := &adapter.Session{}
	if owners, known := readOwners(ctx, req.Config, &resp.Diagnostics); known {
		options.Owners = owners
		session = adapter.NewSession(options, host.Secrets)
	}
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData = session, session, session
}

func (p *reconcileProvider) readSwitch(argument types.Bool, variable string, fallback bool, diags *diag.Diagnostics) bool {
	on, err := adapter.Toggle(p.getenv, argument, variable, fallback)
	if err != nil {
		diags.AddError("Invalid "+variable, err.Error()+".")
	}
	return on
}

func readOwners(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) (owners engine.Owners, known bool) {
	var owner types.String
	var previous types.List
	diags.Append(config.GetAttribute(ctx, path.Root("owner"), &owner)...)
	diags.Append(config.GetAttribute(ctx, path.Root("previous_owners"), &previous)...)
	if diags.HasError() || owner.IsUnknown() || !adapter.FullyKnown(ctx, previous) {
		return owners, false
	}

	owners.Current = adapter.Setting(owner, ownerVariable)
	if owners.Current == "" {
		diags.AddAttributeError(path.Root("owner"), "The provider has no owner",
			`Set owner in the provider block, as in owner = "platform-prod", or set `+ownerVariable+". "+
				"It is written on each object that this state manages, so give each state its own.")
	} else if err := mark.CheckOwner(owners.Current); err != nil {
		diags.AddAttributeError(path.Root("owner"), "Invalid owner", fmt.Sprintf("owner or %s: %v.", ownerVariable, err))
	}
	diags.Append(previous.ElementsAs(ctx, &owners.Previous, false)...)
	return owners, true
}

func (p *reconcileProvider) Resources(context.Context) []func() resource.Resource {
	return p.surface.Resources
}

func (p *reconcileProvider) DataSources(context.Context) []func() datasource.DataSource {
	return p.surface.DataSources
}

func (p *reconcileProvider) ListResources(context.Context) []func() list.ListResource {
	return p.surface.ListResources
}

func (p *reconcileProvider) Functions(context.Context) []func() function.Function {
	return p.surface.Functions
}
