package acctest

import "terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"

// Nested is an object within one that the same configuration manages. It is absent while its parent is.
type Nested struct {
	// TypeName is its resource type, and ParentArgument the argument that takes the parent's id.
	TypeName, ParentArgument string
	Arguments                func(Content) string
	Inspect                  func() Snapshot
}

// NestedIn returns objects that can be made within a zone or a security group, and none for any other object.
func NestedIn(parent Object) []Nested {
	switch parent := parent.(type) {
	case *dnsObject:
		zone, ok := parent.part.(dnsZone)
		if !ok {
			return nil
		}
		nested := func(typeName string, part dnsPart) Nested {
			object := &dnsObject{t: parent.t, part: part}
			return Nested{TypeName: typeName, ParentArgument: "zone_id", Arguments: object.Arguments, Inspect: object.Inspect}
		}
		return []Nested{
			nested("reconcile_private_dns_vnet_link", dnsLink{zone.dnsPlace, sandboxtest.UniqueName("hub")}),
			nested("reconcile_private_dns_record_set", dnsRecordSet{zone.dnsPlace, sandboxtest.UniqueName("api")}),
		}
	case securityGroup:
		return []Nested{rulesOf(parent)}
	default:
		return nil
	}
}

func rulesOf(group securityGroup) Nested {
	rules := newSecurityGroupRules(group.Neutron)
	return Nested{
		TypeName: "reconcile_security_group_rules", ParentArgument: "security_group_id", Arguments: rules.Arguments,
		Inspect: func() Snapshot {
			groups := group.GroupsNamed(group.name)
			if len(groups) == 0 {
				return Snapshot{}
			}
			rules.groupID = groups[0].ID
			return rules.Inspect()
		},
	}
}
