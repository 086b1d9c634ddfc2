package dns

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/retry"
)

type zoneModel struct {
	SubscriptionID types.String `tfsdk:"subscription_id"`
	ResourceGroup  types.String `tfsdk:"resource_group_name"`
	Name           types.String `tfsdk:"name"`
	ForceDestroy   types.Bool   `tfsdk:"force_destroy"`
	SOA            *soaModel    `tfsdk:"soa"`
	tagged
}

type (
	zoneKind = adapter.Resource[zoneModel, privatedns.ZoneSpec, privatedns.Zone]
	zoneView = adapter.View[zoneModel, privatedns.Zone]
)

func (f *family) zone() *zoneKind {
	subscription := nameAttribute("The zone's subscription. Defaults to the provider's, which a zone in state does not follow if it changes.",
		azure.CheckSubscription)
	subscription.Required, subscription.Optional, subscription.Computed = false, true, true
	return &zoneKind{
		Name:        "private_dns_zone",
		Description: "An Azure private DNS zone. Its links and record sets are resources of their own, and may have other owners.",
		Attributes: map[string]schema.Attribute{
			"subscription_id":     subscription,
			"resource_group_name": nameAttribute("The resource group, which must exist.", privatedns.CheckGroupName),
			"name":                nameAttribute("The zone's domain name, with at least two labels and no final dot.", privatedns.CheckZoneName),
			"tags":                tagsAttribute("tags"),
			"tags_all":            tagsAllAttribute,
			"force_destroy": schema.BoolAttribute{
				MarkdownDescription: "Lets a destroy delete the zone with the record sets that are still in it, whoever made them. " +
					"It never covers links, and must be applied before the destroy. Defaults to `false`.",
				Optional: true, Computed: true, Default: booldefault.StaticBool(false),
			},
		},
		Blocks:    map[string]schema.Block{"soa": soaBlock()},
		Address:   []string{"subscription_id", "resource_group_name", "name"},
		Timeout:   timeout,
		Driver:    func() engine.ObjectType[privatedns.ZoneSpec, privatedns.Zone] { return f.service.Zones() },
		Spec:      f.zoneSpec,
		Model:     f.zoneModel,
		Plan:      f.planZone,
		MovesFrom: []string{"azurerm_private_dns_zone"},
		ParseID: func(text string) (map[string]string, error) {
			id, err := privatedns.ParseZoneID(text)
			return map[string]string{"subscription_id": id.Subscription, "resource_group_name": id.Group, "name": id.Name}, err
		},
		Lister: &adapter.Lister[privatedns.Zone]{
			Description: "Finds the private DNS zones of a subscription or resource group.",
			Filters:     zoneFilters(),
			List: func(_ context.Context, filters map[string]string, repeat retry.Func) ([]*engine.Object[privatedns.Zone], error) {
				scope, err := f.scope(filters)
				if err != nil {
					return nil, err
				}
				return f.service.FindZones(scope, repeat)
			},
		},
	}
}

// addZoneDataSource differs from the resource in showing the whole SOA, defaults included.
func (f *family) addZoneDataSource(surface *adapter.Surface) {
	kind := f.zone()
	kind.Blocks = map[string]schema.Block{"soa": schema.SingleNestedBlock{MarkdownDescription: "The zone's SOA.", Attributes: soaBlock().Attributes}}
	kind.Lookup = &adapter.Lookup{
		Description: "Reads a private DNS zone, whoever owns it.", Omit: []string{"force_destroy", "tags_all"},
		Reworded: map[string]string{
			"tags": "The zone's tags, without ownership and pause marks.", "subscription_id": "The zone's subscription. Defaults to the provider's.",
		},
	}
	kind.Model = func(ctx context.Context, view zoneView) (zoneModel, diag.Diagnostics) {
		model, diags := f.zoneModel(ctx, view)
		if soa := view.Object.Live.SOA; soa != nil {
			model.SOA = wholeSOA(soa.SOASettings)
		}
		return model, diags
	}
	var offered adapter.Surface
	kind.AddTo(&offered)
	surface.DataSources = append(surface.DataSources, offered.DataSources...)
}

func (f *family) zoneSpec(_ context.Context, model zoneModel) (privatedns.ZoneSpec, diag.Diagnostics) {
	spec := privatedns.ZoneSpec{
		ZoneID: privatedns.ZoneID{Subscription: model.SubscriptionID.ValueString(), Group: model.ResourceGroup.ValueString(), Name: model.Name.ValueString()},
		Tags:   f.wantedTags(model.tagged), ForceDestroy: model.ForceDestroy.ValueBool(),
	}
	if spec.Subscription == "" {
		spec.Subscription, _ = f.service.Subscription() // The driver reports a missing one.
	}
	if model.SOA != nil {
		spec.SOA = model.SOA.settings()
	} else if model.ForceDestroy.IsNull() {
		// The zone has never been read, so its SOA is wanted for an import or a data source to show.
		spec.SOA = &privatedns.SOASettings{}
	}
	return spec, nil
}

func (f *family) zoneModel(_ context.Context, view zoneView) (zoneModel, diag.Diagnostics) {
	model, live := view.Prior, view.Object.Live
	model.SubscriptionID = anyCase.Keep(model.SubscriptionID, live.ID.Subscription)
	model.ForceDestroy = types.BoolValue(model.ForceDestroy.ValueBool())
	model.tagged = f.observedTags(model.tagged, live.Tags, view.Declared, view.Imported, view.LeftAlone)
	switch {
	case live.SOA == nil:
	case view.Imported:
		model.SOA = customSOA(live.SOA.SOASettings)
	case model.SOA != nil:
		model.SOA = model.SOA.observed(live.SOA.SOASettings)
	}
	return model, nil
}

func (f *family) planZone(ctx context.Context, planning adapter.Planning[zoneModel]) (plan zoneModel, diags diag.Diagnostics) {
	plan = planning.Plan
	plan.tagged, diags = f.planTags(ctx, plan.tagged)
	switch subscription, err := f.service.Subscription(); {
	case !planning.Config.SubscriptionID.IsNull():
	case planning.State != nil:
		plan.SubscriptionID = planning.State.SubscriptionID
	case err == nil:
		plan.SubscriptionID = types.StringValue(subscription)
	case !errors.Is(err, engine.ErrSettingsUnknown):
		diags.AddAttributeError(path.Root("subscription_id"), "The zone has no subscription", "It names none of its own, and "+err.Error()+".")
	}
	return plan, diags
}

// parent is a zone as its links and record sets have it.
func (f *family) parent() *adapter.Parent {
	return &adapter.Parent{Attribute: "zone_id", Noun: f.service.Zones().Noun}
}
