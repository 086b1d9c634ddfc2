package inventory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// maxScope is the most values in each set that narrows the search.
const maxScope = 1000

// The known IDs and claims are lists, since Terraform's checks on a set take quadratic time.
type model struct {
	Owner         types.String `tfsdk:"owner"`
	KnownIDs      types.List   `tfsdk:"known_ids"`
	KnownClaims   types.List   `tfsdk:"known_claims"`
	Backends      types.List   `tfsdk:"backends"`
	Types         types.List   `tfsdk:"types"`
	Subscriptions types.List   `tfsdk:"azure_subscription_ids"`
	Namespaces    types.List   `tfsdk:"kubernetes_namespaces"`

	Objects   types.List `tfsdk:"objects"`
	Orphans   types.List `tfsdk:"orphans"`
	Forbidden types.List `tfsdk:"forbidden"`
}

// AddTo offers the data source.
func (i *Inventory) AddTo(surface *adapter.Surface) {
	var own adapter.Surface
	(&adapter.DataSource[model]{
		Name: "inventory", Noun: "inventory", Schema: i.schema(), Read: i.read,
		Subject: func(model) string { return "the inventory" },
	}).AddTo(&own)
	surface.DataSources = append(surface.DataSources, func() datasource.DataSource {
		reader, _ := own.DataSources[0]().(datasource.DataSourceWithConfigure)
		return warningReader{reader}
	})
}

func (i *Inventory) schema() schema.Schema {
	var backends, typeNames []string
	for _, b := range i.backends {
		backends = append(backends, b.name)
		for _, listing := range b.listings {
			typeNames = append(typeNames, listing.TypeName())
		}
	}
	scope := func(description string, each validator.String) schema.ListAttribute {
		return schema.ListAttribute{
			MarkdownDescription: fmt.Sprintf("%s Takes up to %d values.", description, maxScope),
			ElementType:         types.StringType, Optional: true,
			Validators: []validator.List{listvalidator.SizeAtLeast(1), adapter.Set{Max: maxScope, Each: []validator.String{each}}},
		}
	}
	searched := scope("The backends to search, of `"+strings.Join(backends, "`, `")+"`. Defaults to those that are configured.",
		stringvalidator.OneOf(backends...))
	searched.Computed = true
	return schema.Schema{
		MarkdownDescription: "Finds every object that bears an owner's marker, and the orphans among them: those that the configuration no longer names.",
		Attributes: map[string]schema.Attribute{
			"owner": schema.StringAttribute{
				MarkdownDescription: "Whose objects to find. Defaults to the provider's `owner`.",
				Optional:            true, Computed: true, Validators: []validator.String{adapter.Check(mark.CheckOwner)},
			},
			"known_ids": schema.ListAttribute{
				MarkdownDescription: "The `id` of each resource in the configuration. Their objects are not orphans.",
				ElementType:         types.StringType, Optional: true,
			},
			"known_claims": schema.ListAttribute{
				MarkdownDescription: "Like `known_ids`, with each resource's `claim`. It tells apart objects that share an ID, " +
					"as a security group and its rule set do.",
				ElementType: types.StringType, Optional: true,
			},
			"backends": searched,
			"types":    scope("The resource types to find, such as `reconcile_private_dns_zone`. Defaults to all.", stringvalidator.OneOf(typeNames...)),
			"azure_subscription_ids": scope("The Azure subscriptions to search. Defaults to the provider's.",
				adapter.Check(azure.CheckSubscription)),
			"kubernetes_namespaces": scope("The Kubernetes namespaces to search. Defaults to all. Kinds that have no namespace are searched either way.",
				adapter.Check(kube.CheckNamespace)),

			"objects": objectsAttribute("Every object that bears the owner's marker, sorted by type and ID."),
			"orphans": objectsAttribute("The objects that neither `known_ids` nor `known_claims` names."),
			"forbidden": schema.ListAttribute{
				MarkdownDescription: "What the credentials were not allowed to list, one line each. The inventory is complete only if this is empty.",
				ElementType:         types.StringType, Computed: true,
			},
		},
	}
}

var objectSchema = schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
	"type":  schema.StringAttribute{MarkdownDescription: "The resource type that manages it.", Computed: true},
	"id":    schema.StringAttribute{MarkdownDescription: "Its import ID.", Computed: true},
	"name":  schema.StringAttribute{MarkdownDescription: "Its name and place, as the provider's messages give them.", Computed: true},
	"claim": schema.StringAttribute{MarkdownDescription: "The claim in its marker, or null if the marker has none.", Computed: true},
}}

func objectsAttribute(description string) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{MarkdownDescription: description, Computed: true, NestedObject: objectSchema}
}

func (m model) filled(found *findings, searched []string) model {
	objects := sorted(found.objects)
	m.Owner = types.StringValue(found.owner)
	m.Objects = objectsValue(objects)
	m.Orphans = objectsValue(orphans(objects, texts(m.KnownIDs.Elements()), texts(m.KnownClaims.Elements())))
	m.Forbidden = types.ListValueMust(types.StringType, values(slices.Sorted(slices.Values(found.forbidden))))
	if m.Backends.IsNull() {
		m.Backends = types.ListValueMust(types.StringType, values(searched))
	}
	return m
}

func objectsValue(objects []object) types.List {
	each, _ := objectSchema.Type().(types.ObjectType)
	elements := make([]attr.Value, len(objects))
	for i, o := range objects {
		claim := types.StringNull()
		if o.claim != "" {
			claim = types.StringValue(o.claim)
		}
		elements[i] = types.ObjectValueMust(each.AttrTypes, map[string]attr.Value{
			"type": types.StringValue(o.typeName), "id": types.StringValue(o.id), "name": types.StringValue(o.name), "claim": claim,
		})
	}
	return types.ListValueMust(each, elements)
}

// texts leaves out nulls, such as the claim of a resource that only uses its object.
func texts(elements []attr.Value) []string {
	var all []string
	for _, element := range elements {
		if text, _ := element.(types.String); text.ValueString() != "" {
			all = append(all, text.ValueString())
		}
	}
	return all
}

func values(texts []string) []attr.Value {
	elements := make([]attr.Value, len(texts))
	for i, text := range texts {
		elements[i] = types.StringValue(text)
	}
	return elements
}

// warningReader warns of an incomplete inventory, which a check for orphans would pass in silence.
type warningReader struct {
	datasource.DataSourceWithConfigure
}

// shownForbidden keeps the warning short where a cluster has hundreds of kinds.
const shownForbidden = 10

func (r warningReader) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	if r.DataSourceWithConfigure.Read(ctx, req, resp); resp.Diagnostics.HasError() {
		return
	}
	var forbidden []string
	resp.Diagnostics.Append(resp.State.GetAttribute(ctx, path.Root("forbidden"), &forbidden)...)
	if more := len(forbidden) - shownForbidden; more > 0 {
		forbidden = append(forbidden[:shownForbidden], fmt.Sprintf("and %d more, which are in the attribute forbidden", more))
	}
	if len(forbidden) > 0 {
		resp.Diagnostics.AddWarning("The inventory is incomplete",
			"The credentials may not list:\n  "+strings.Join(forbidden, "\n  ")+
				"\nAllow that, or narrow the search with backends, types, azure_subscription_ids or kubernetes_namespaces.")
	}
}
