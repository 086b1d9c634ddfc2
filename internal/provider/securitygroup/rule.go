package securitygroup

import (
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/openstack/secgroup"
)

const (
	descriptionName = "description"
	ipVersionName   = "ip_version"
)

// ruleAttributes carry no validators, defaults or plan modifiers: the framework's cost for each would be
// paid for every field of every rule. validateRules and normalizeRules do that work in one pass.
var ruleAttributes = func() map[string]schema.Attribute {
	text := func(description string) schema.Attribute {
		return schema.StringAttribute{MarkdownDescription: description, Optional: true, Computed: true}
	}
	number := func(description string) schema.Attribute {
		return schema.Int64Attribute{MarkdownDescription: description, Optional: true, Computed: true}
	}
	return map[string]schema.Attribute{
		// The framework takes a Required field for missing when its whole rule is unknown.
		secgroup.Direction.String(): schema.StringAttribute{MarkdownDescription: "`ingress` or `egress`. Every rule needs one.", Optional: true},
		secgroup.Ethertype.String(): text("`IPv4` or `IPv6`. Unset, it follows `remote_ip_prefix`, and is otherwise `IPv4`."),
		secgroup.Protocol.String():  text("A name such as `tcp`, `udp` or `icmp`, a number from 0 to 255, or `any`, which is what unset means."),
		secgroup.PortMin.String(): number("The first port, or the ICMP type. One port given alone means that port, and none means " +
			"every port or type."),
		secgroup.PortMax.String(): number("The last port, or the ICMP code. For ICMP, unset means every code, and differs from `0`."),
		secgroup.RemotePrefix.String(): text("The other end, as a prefix or one address. With no remote at all, the rule is open to " +
			"every address of its ethertype: `0.0.0.0/0` or `::/0`."),
		secgroup.RemoteGroup.String():        text("The other end, as the UUID of a security group, which may be the rule's own."),
		secgroup.RemoteAddressGroup.String(): text("The other end, as the UUID of an address group."),
		descriptionName:                      text("Up to 255 characters. Neutron takes it only when the rule is created."),
		ipVersionName:                        schema.Int64Attribute{MarkdownDescription: "`4` or `6`: the ethertype that is in force.", Computed: true},
	}
}()

var ruleType = func() types.ObjectType {
	object := types.ObjectType{AttrTypes: map[string]attr.Type{}}
	for name, attribute := range ruleAttributes {
		object.AttrTypes[name] = attribute.GetType()
	}
	return object
}()

// rule is one element of rules, in a configuration, a plan or a state.
type rule struct {
	fields      [len(secgroup.Fields{})]attr.Value
	description types.String
	// ipVersion decides the meaning where a plan had to keep a spelling that no longer fits (see planRule).
	ipVersion types.Int64
}

// decodeRules leaves out the elements that are null or unknown as a whole.
func decodeRules(value types.Map) map[string]rule {
	elements := value.Elements()
	rules := make(map[string]rule, len(elements))
	for name, element := range elements {
		object, ok := element.(types.Object)
		if !ok || object.IsNull() || object.IsUnknown() {
			continue
		}
		var r rule
		attributes := object.Attributes()
		for field := range r.fields {
			r.fields[field] = attributes[secgroup.Field(field).String()]
		}
		r.description, _ = attributes[descriptionName].(types.String)
		r.ipVersion, _ = attributes[ipVersionName].(types.Int64)
		rules[name] = r
	}
	return rules
}

func (r rule) value() attr.Value {
	attributes := map[string]attr.Value{descriptionName: r.description, ipVersionName: r.ipVersion}
	for field, value := range r.fields {
		attributes[secgroup.Field(field).String()] = value
	}
	return types.ObjectValueMust(ruleType.AttrTypes, attributes)
}

// written returns the fields as text, with those that are unknown left blank.
func (r rule) written() secgroup.Fields {
	var written secgroup.Fields
	for field, value := range r.fields {
		if text, ok := value.(types.String); ok {
			written[field] = text.ValueString()
		} else if number, ok := value.(types.Int64); ok && !number.IsNull() && !number.IsUnknown() {
			written[field] = strconv.FormatInt(number.ValueInt64(), 10)
		}
	}
	return written
}

func (r rule) known(fields ...secgroup.Field) bool {
	return !slices.ContainsFunc(fields, func(field secgroup.Field) bool { return r.fields[field].IsUnknown() })
}

func (r rule) allKnown() bool { return !slices.ContainsFunc(r.fields[:], attr.Value.IsUnknown) }

func (r rule) meaning() secgroup.Rule {
	written := r.written()
	if version := r.ipVersion.ValueInt64(); version != 0 {
		written[secgroup.Ethertype] = "IPv" + strconv.FormatInt(version, 10)
	}
	meaning, _ := secgroup.Parse(written)
	return meaning
}

// canonicalRule has "" and not null for what is unset, since Terraform lets a plan keep a prior value
// in place of another spelling only if neither is null.
func canonicalRule(meaning secgroup.Rule, description types.String) rule {
	r := rule{description: description, ipVersion: types.Int64Value(4)}
	if meaning.IPv6() {
		r.ipVersion = types.Int64Value(6)
	}
	for field, text := range meaning.Fields() {
		if !isPort(secgroup.Field(field)) {
			r.fields[field] = types.StringValue(text)
		} else if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			r.fields[field] = types.Int64Value(number)
		} else {
			r.fields[field] = types.Int64Null()
		}
	}
	return r
}

func isPort(field secgroup.Field) bool { return field == secgroup.PortMin || field == secgroup.PortMax }

func rulesValue(elements map[string]attr.Value) types.Map {
	return types.MapValueMust(ruleType, elements)
}
