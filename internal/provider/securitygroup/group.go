package securitygroup

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack/secgroup"
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/retry"
)

type groupModel struct {
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	Stateful    types.Bool   `tfsdk:"stateful"`
	Tags        types.Set    `tfsdk:"tags"`
	ProjectID   types.String `tfsdk:"project_id"`
}

func (f *family) group() *adapter.Resource[groupModel, secgroup.GroupSpec, secgroup.Group] {
	return &adapter.Resource[groupModel, secgroup.GroupSpec, secgroup.Group]{
		Name: "security_group",
		Description: "An OpenStack security group. A new one has Neutron's two rules that allow all egress, until a " +
			"`reconcile_security_group_rules` takes charge of its rules.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				MarkdownDescription: "The group's name. A group of this name in the project counts as existing already. " +
					"A change renames the group in place.",
				Required: true, Validators: []validator.String{adapter.Check(secgroup.CheckName)},
			},
			"description": schema.StringAttribute{
				MarkdownDescription: "Up to 255 characters. Defaults to none.",
				Optional:            true, Computed: true, Default: stringdefault.StaticString(""),
				Validators: []validator.String{adapter.Check(secgroup.CheckDescription)},
			},
			"stateful": schema.BoolAttribute{
				MarkdownDescription: "Whether replies to allowed traffic are allowed. It cannot change while the group is on a port. " +
					"Defaults to `true`.",
				Optional: true, Computed: true, Default: booldefault.StaticBool(true),
			},
			"tags": schema.SetAttribute{
				MarkdownDescription: "Tags, without commas or slashes. Tags that others add are kept, and do not show here.",
				ElementType:         types.StringType, Optional: true,
				Validators: []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(adapter.Check(secgroup.CheckTag))},
			},
			"project_id": schema.StringAttribute{
				MarkdownDescription: "The project that the group is in.",
				Computed:            true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseNonNullStateForUnknown()},
			},
		},
		AssignsID: true,
		Timeout:   10 * time.Minute,
		Driver: func() engine.ObjectType[secgroup.GroupSpec, secgroup.Group] {
			return secgroup.NewGroups(f.connection).Type()
		},
		Spec:      groupSpec,
		Model:     groupState,
		ParseID:   func(id string) (map[string]string, error) { return nil, checkID(id) },
		MovesFrom: []string{"openstack_networking_secgroup_v2"},
		Lister: listByName("Lists the project's security groups.", "Lists only the groups of this name.",
			func(ctx context.Context, name string) ([]*engine.Object[secgroup.Group], error) {
				return secgroup.NewGroups(f.connection).List(ctx, name)
			}),
	}
}

func checkID(text string) error {
	_, err := secgroup.ParseID(text)
	return err
}

func listByName[L any](description, filter string, list func(context.Context, string) ([]*engine.Object[L], error)) *adapter.Lister[L] {
	return &adapter.Lister[L]{
		Description: description,
		Filters:     map[string]listschema.StringAttribute{"name": {MarkdownDescription: filter, Optional: true}},
		List: func(_ context.Context, filters map[string]string, repeat retry.Func) (found []*engine.Object[L], err error) {
			err = repeat(func(ctx context.Context) (err error) {
				found, err = list(ctx, filters["name"])
				return err
			})
			return found, err
		},
	}
}

func groupSpec(ctx context.Context, m groupModel) (secgroup.GroupSpec, diag.Diagnostics) {
	spec := secgroup.GroupSpec{
		Name: m.Name.ValueString(), Description: m.Description.ValueString(), Stateless: m.Stateful.Equal(types.BoolValue(false)),
	}
	diags := m.Tags.ElementsAs(ctx, &spec.Tags, false)
	slices.Sort(spec.Tags)
	return spec, diags
}

func groupState(ctx context.Context, view adapter.View[groupModel, secgroup.Group]) (groupModel, diag.Diagnostics) {
	live := view.Object.Live
	prior, diags := groupSpec(ctx, view.Prior)
	visible := slices.DeleteFunc(slices.Clone(live.Tags), func(tag string) bool {
		return !view.Imported && !slices.Contains(prior.Tags, tag) && !slices.Contains(view.Declared, tag)
	})
	m := groupModelOf(live, visible)
	if len(visible) == 0 && view.Prior.Tags.IsNull() {
		m.Tags = types.SetNull(types.StringType)
	}
	return m, diags
}

func groupModelOf(live secgroup.Group, tags []string) groupModel {
	elements := make([]attr.Value, len(tags))
	for i, tag := range tags {
		elements[i] = types.StringValue(tag)
	}
	return groupModel{
		Name: types.StringValue(live.Name), Description: types.StringValue(live.Description), Stateful: types.BoolValue(!live.Stateless),
		Tags: types.SetValueMust(types.StringType, elements), ProjectID: types.StringValue(live.Project),
	}
}
