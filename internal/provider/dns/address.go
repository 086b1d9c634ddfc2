package dns

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// anyCase is how Azure compares names and IDs.
var anyCase = adapter.SameMeaning(strings.EqualFold)

// nameAttribute is a required name or ID.
func nameAttribute(description string, check adapter.Check) schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: description, Required: true,
		Validators: []validator.String{check}, PlanModifiers: []planmodifier.String{anyCase},
	}
}

var zoneIDAttribute = nameAttribute("The zone's ARM ID. The zone may be anyone's, and in any subscription of the tenant.", checkZoneID)

func checkZoneID(text string) error {
	if _, err := privatedns.ParseZoneID(text); err != nil {
		return fmt.Errorf("%q is not the ID of a private DNS zone: %w", text, err)
	}
	return nil
}

func zoneOf(id types.String) (privatedns.ZoneID, diag.Diagnostics) {
	var diags diag.Diagnostics
	zone, err := privatedns.ParseZoneID(id.ValueString())
	invalid(&diags, path.Root("zone_id"), "zone_id", err)
	return zone, diags
}

// invalid reports err, if there is one, as the attribute validators do.
func invalid(diags *diag.Diagnostics, at path.Path, name string, err error) {
	if err != nil {
		diags.AddAttributeError(at, "Invalid value for "+name, err.Error()+".")
	}
}

func filter(description string, check adapter.Check) listschema.StringAttribute {
	return listschema.StringAttribute{MarkdownDescription: description, Optional: true, Validators: []validator.String{check}}
}

// zoneFilters narrow a search for zones, and contentFilters one for what is in them.
func zoneFilters() map[string]listschema.StringAttribute {
	return map[string]listschema.StringAttribute{
		"subscription_id":     filter("The subscription to search. Defaults to the provider's.", azure.CheckSubscription),
		"resource_group_name": filter("Searches only this resource group.", privatedns.CheckGroupName),
	}
}

func contentFilters() map[string]listschema.StringAttribute {
	filters := zoneFilters()
	filters["zone_id"] = filter("Searches only this zone. It cannot be combined with `subscription_id` or `resource_group_name`.", checkZoneID)
	return filters
}

func (f *family) scope(filters map[string]string) (scope privatedns.Scope, err error) {
	scope = privatedns.Scope{Subscription: filters["subscription_id"], Group: filters["resource_group_name"]}
	switch zone := filters["zone_id"]; {
	case zone != "" && scope != privatedns.Scope{}:
		err = errors.New("zone_id says where to search, so leave out subscription_id and resource_group_name")
	case zone != "":
		scope, err = privatedns.ParseZoneID(zone)
	case scope.Subscription == "":
		scope.Subscription, err = f.service.Subscription()
	}
	return scope, err
}
