package securitygroup

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// configured is rules with one egress rule, from "key=value,key=value".
func configured(pairs string) types.Map {
	fields := map[string]attr.Value{"direction": types.StringValue("egress")}
	for pair := range strings.SplitSeq(pairs, ",") {
		switch key, text, given := strings.Cut(pair, "="); {
		case text == "null":
			fields[key] = types.StringNull()
		case text == "unknown":
			fields[key] = types.StringUnknown()
		case given:
			fields[key] = types.StringValue(text)
		}
	}
	return rulesValue(map[string]attr.Value{"out": types.MapValueMust(types.StringType, fields)})
}

// modified runs the plan modifiers that the schema declares for rules.
func modified(t *testing.T, config, prior types.Map) types.Map {
	t.Helper()
	attributes := (&family{}).ruleSet().Attributes
	group := schema.Schema{Attributes: map[string]schema.Attribute{"security_group_id": attributes["security_group_id"]}}
	state := tfsdk.State{Schema: group, Raw: tftypes.NewValue(group.Type().TerraformType(t.Context()), nil)}
	resp := planmodifier.MapResponse{PlanValue: config}
	rules, _ := attributes[rulesName].(schema.MapAttribute)
	for _, modifier := range rules.PlanModifiers {
		modifier.PlanModifyMap(t.Context(), planmodifier.MapRequest{Path: path.Root(rulesName), State: state, PlanValue: config, StateValue: prior}, &resp)
	}
	if resp.Diagnostics.HasError() {
		t.Fatal(resp.Diagnostics)
	}
	return resp.PlanValue
}

func TestSpellingsOfOneRulePlanAlikeAndOtherRulesDoNot(t *testing.T) {
	t.Parallel()
	meanings := [][]string{
		{
			"", "remote_ip_prefix=null", "remote_ip_prefix=0.0.0.0/0", "ethertype=IPv4", "remote_ip_prefix=0.0.0.0/0.0.0.0,ethertype=,remote_group_id=",
			"direction= EGRESS ", "protocol=any", "protocol=All", "port_range_min=1,port_range_max=65535", "description=", "description=null",
		},
		{"ethertype=ipv6", "remote_ip_prefix=::/0", "ethertype=IPv6,remote_ip_prefix=0:0::/0"},
		{"description=Out"},
		{"description=out"},
		{"remote_ip_prefix=10.0.0.0/8", "remote_ip_prefix=10.0.0.0/255.0.0.0"},
		{"protocol=tcp", "protocol=6,port_range_min=1,port_range_max=65535"},
		{"protocol=tcp,port_range_min=22", "protocol=TCP,port_range_max=22", "protocol=tcp,port_range_min=22,port_range_max=22"},
		{"ethertype=IPv6,protocol=icmp", "ethertype=IPv6,protocol=icmpv6", "ethertype=IPv6,protocol=ipv6-icmp", "ethertype=IPv6,protocol=1", "ethertype=IPv6,protocol=58"},
		{"protocol=icmp"},
		{"protocol=icmp,port_range_min=0"},
		{"protocol=0"},
	}
	for i, befores := range meanings {
		for j, afters := range meanings {
			for _, before := range befores {
				for _, after := range afters {
					want := configured(after)
					if i == j {
						want = configured(before)
					}
					if got := modified(t, configured(after), configured(before)); !got.Equal(want) {
						t.Errorf("from %q to %q, the plan is %s", before, after, got)
					}
				}
			}
		}
	}
}

func TestWhatIsUnknownIsNeverTakenForItsPriorValue(t *testing.T) {
	t.Parallel()
	configs := []types.Map{types.MapUnknown(ruleType), rulesValue(map[string]attr.Value{"out": types.MapUnknown(types.StringType)})}
	for _, key := range ruleKeys {
		configs = append(configs, configured(key+"=unknown"))
	}
	for _, config := range configs {
		for _, prior := range []types.Map{configured(""), rulesValue(nil)} {
			if got := modified(t, config, prior); !got.Equal(config) {
				t.Errorf("%s plans %s", config, got)
			}
		}
	}
}
