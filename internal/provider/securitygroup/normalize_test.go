package securitygroup

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/openstack/secgroup"
)

// configured is rules with one egress rule, whose other fields are unset.
func configured(ethertype, prefix types.String) types.Map {
	r := rule{description: types.StringNull(), ipVersion: types.Int64Null()}
	for field := range r.fields {
		if r.fields[field] = types.StringNull(); isPort(secgroup.Field(field)) {
			r.fields[field] = types.Int64Null()
		}
	}
	r.fields[secgroup.Direction], r.fields[secgroup.Ethertype], r.fields[secgroup.RemotePrefix] = types.StringValue("egress"), ethertype, prefix
	return rulesValue(map[string]attr.Value{"out": r.value()})
}

func TestAnUnsetRemoteAndEveryAddressPlanAlike(t *testing.T) {
	t.Parallel()
	null, text, none := types.StringNull(), types.StringValue, types.MapNull(ruleType)
	prefixOf := func(rules types.Map) attr.Value { return decodeRules(rules)["out"].fields[secgroup.RemotePrefix] }
	families := map[string][]types.Map{
		"0.0.0.0/0": {configured(null, null), configured(text("IPv4"), text("")), configured(null, text("0.0.0.0/0")), configured(null, text("0.0.0.0/0.0.0.0"))},
		"::/0":      {configured(text("ipv6"), null), configured(null, text("::/0")), configured(text("IPv6"), text("0:0::/0"))},
	}
	for everywhere, spellings := range families {
		if got := prefixOf(normalizeRules(spellings[0], none)); !got.Equal(text(everywhere)) {
			t.Errorf("an unset remote plans %s, want %s", got, everywhere)
		}
		for _, first := range spellings {
			state := normalizeRules(first, none)
			for other, seconds := range families {
				for _, second := range seconds {
					if same := normalizeRules(second, state).Equal(state); same != (other == everywhere) {
						t.Errorf("from %s to %s, the plan is empty: %t", first, second, same)
					}
				}
			}
		}
	}
	if got := prefixOf(normalizeRules(configured(types.StringUnknown(), null), none)); !got.IsUnknown() {
		t.Errorf("beside an unknown ethertype, an unset remote plans %s", got)
	}
}
