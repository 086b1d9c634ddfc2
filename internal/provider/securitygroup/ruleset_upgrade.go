package securitygroup

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/openstack/secgroup"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// rulesFromObjects upgrades schema 0, in which a rule was an object with every default filled in.
var rulesFromObjects = adapter.Upgrade{
	Attribute: rulesName,
	From: types.MapType{ElemType: types.ObjectType{AttrTypes: map[string]attr.Type{
		"direction": types.StringType, "ethertype": types.StringType, "protocol": types.StringType,
		"port_range_min": types.Int64Type, "port_range_max": types.Int64Type,
		"remote_ip_prefix": types.StringType, "remote_group_id": types.StringType, "remote_address_group_id": types.StringType,
		"description": types.StringType, "ip_version": types.Int64Type,
	}}},
	Convert: func(stored attr.Value) attr.Value {
		objects, _ := stored.(types.Map)
		if objects.IsNull() {
			return types.MapNull(ruleType)
		}
		elements := objects.Elements()
		for key, element := range elements {
			object, _ := element.(types.Object)
			elements[key] = ruleFromObject(object.Attributes())
		}
		return rulesValue(elements)
	},
}

// ruleFromObject cannot tell a default from what was written, so it takes the likeliest spelling. Where that is wrong, the
// next edit shows the difference once.
func ruleFromObject(attributes map[string]attr.Value) attr.Value {
	text := func(name string) string {
		if number, ok := attributes[name].(types.Int64); ok && !number.IsNull() {
			return number.String()
		}
		text, _ := knownString(attributes[name])
		return text
	}
	var written secgroup.Fields
	for field := range written {
		written[field] = text(ruleKeys[field])
	}
	// A plan may have kept spellings that no longer fitted the rule, and ip_version then decided its meaning.
	inForce := written
	if version := text("ip_version"); version != "" {
		inForce[secgroup.Ethertype] = "IPv" + version
	}
	meaning, _ := secgroup.Parse(inForce)
	if spelt, problems := secgroup.Parse(written); spelt != meaning || !problems.Valid() {
		written = meaning.Fields()
	}
	return shortRule(written, text(descriptionName))
}
