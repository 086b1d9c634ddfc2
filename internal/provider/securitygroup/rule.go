package securitygroup

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/openstack/secgroup"
)

const descriptionName = "description"

// ruleType is a map and not an object, because Terraform drops an object's misspelt key before a provider sees it.
var ruleType = types.MapType{ElemType: types.StringType}

// ruleKeys has the names of a rule's fields in their order, and then the description's.
var ruleKeys = func() (keys []string) {
	for field := range len(secgroup.Fields{}) {
		keys = append(keys, secgroup.Field(field).String())
	}
	return append(keys, descriptionName)
}()

// rule is one element of rules, in a configuration, a plan or a state. What it leaves out is null.
type rule struct {
	fields      [len(secgroup.Fields{})]types.String
	description types.String
	// strayKeys are those that are not among ruleKeys.
	strayKeys []string
}

// decodeRules leaves out the elements that are null or unknown as a whole.
func decodeRules(value types.Map) map[string]rule {
	elements := value.Elements()
	rules := make(map[string]rule, len(elements))
	for name, element := range elements {
		if r, ok := decodeRule(element); ok {
			rules[name] = r
		}
	}
	return rules
}

func decodeRule(element attr.Value) (r rule, ok bool) {
	given, ok := element.(types.Map)
	if !ok || given.IsNull() || given.IsUnknown() {
		return r, false
	}
	for key, value := range given.Elements() {
		text, _ := value.(types.String)
		switch at := slices.Index(ruleKeys, key); {
		case at < 0:
			r.strayKeys = append(r.strayKeys, key)
		case key == descriptionName:
			r.description = text
		default:
			r.fields[at] = text
		}
	}
	slices.Sort(r.strayKeys)
	return r, true
}

// written returns the fields as text, with those that are unknown left blank.
func (r rule) written() secgroup.Fields {
	var written secgroup.Fields
	for field, value := range r.fields {
		written[field] = value.ValueString()
	}
	return written
}

func (r rule) known(fields ...secgroup.Field) bool {
	return !slices.ContainsFunc(fields, func(field secgroup.Field) bool { return r.fields[field].IsUnknown() })
}

func (r rule) allKnown() bool { return !slices.ContainsFunc(r.fields[:], types.String.IsUnknown) }

func (r rule) meaning() secgroup.Rule {
	meaning, _ := secgroup.Parse(r.written())
	return meaning
}

// shortRule returns an element of rules as the manual writes one, without what the other fields imply.
func shortRule(written secgroup.Fields, description string) attr.Value {
	meaning, _ := secgroup.Parse(written)
	omit := func(fields ...secgroup.Field) {
		without := written
		for _, field := range fields {
			without[field] = ""
		}
		if shorter, _ := secgroup.Parse(without); shorter == meaning {
			written = without
		}
	}
	// Any other spelling has come from a configuration.
	if written[secgroup.Ethertype] == meaning.Fields()[secgroup.Ethertype] {
		omit(secgroup.Ethertype)
	}
	if meaning.HasPorts() {
		omit(secgroup.PortMax)
	} else {
		omit(secgroup.PortMin, secgroup.PortMax)
	}
	texts := map[string]string{}
	for field, text := range written {
		if !written.Blank(secgroup.Field(field)) {
			texts[ruleKeys[field]] = text
		}
	}
	if description != "" {
		texts[descriptionName] = description
	}
	return stringMap(texts)
}

func rulesValue(elements map[string]attr.Value) types.Map {
	return types.MapValueMust(ruleType, elements)
}
