package securitygroup

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-reconcile/internal/openstack/secgroup"
)

// comparison finds what a plan's attributes would let a reader miss or misread.
type comparison struct {
	config, prior map[string]rule
	// declared holds the keys of the rules that applies have declared, in order.
	declared []string
	// settled says that config has every rule, though their fields may be unknown.
	settled                            bool
	imported, exclusive, madeExclusive bool
}

func (c comparison) warnings() diag.Diagnostics {
	priorNames := make(map[secgroup.Rule]string, len(c.prior))
	for _, name := range slices.Sorted(maps.Keys(c.prior)) {
		priorNames[c.prior[name].meaning()] = name
	}
	var open, redescribed, renamed []string
	wanted, settled := make(map[secgroup.Rule]bool, len(c.config)), c.settled
	for _, name := range slices.Sorted(maps.Keys(c.config)) {
		r := c.config[name]
		meaning := r.meaning()
		priorName, exists := priorNames[meaning]
		wanted[meaning], settled = true, settled && r.allKnown()
		if !exists || !r.allKnown() {
			if how := r.openings(); how != "" {
				open = append(open, name+": "+how)
			}
			continue
		}
		if same, ok := c.prior[name]; ok && same.meaning() == meaning {
			priorName = name
		} else if _, stays := c.config[priorName]; !stays {
			renamed = append(renamed, priorName+" becomes "+name)
		}
		before, now := c.prior[priorName].description.ValueString(), r.description.ValueString()
		if !r.description.IsUnknown() && now != before && (now != "" || priorName == name && !c.imported) {
			redescribed = append(redescribed, name)
		}
	}
	var dropped []string
	for meaning, name := range priorNames {
		if wanted[meaning] || !settled || c.exclusive {
			continue
		}
		if _, ours := slices.BinarySearch(c.declared, meaning.Key()); !ours {
			dropped = append(dropped, name)
		}
	}
	slices.Sort(dropped)

	var diags diag.Diagnostics
	warn := func(summary, format string, names []string) {
		if len(names) > 0 {
			diags.AddAttributeWarning(path.Root("rules"), summary, strings.TrimSpace(fmt.Sprintf(format, secgroup.Bullets(names))))
		}
	}
	warn("New ingress rules are open because a field is unset", "Terraform drops a misspelt field without a word, so check these:%s"+
		`If they are meant to be open, say so: remote_ip_prefix = "0.0.0.0/0", protocol = "any", or ports 1 to 65535.`, open)
	warn("Neutron cannot update a rule's description", "The new descriptions of these rules are kept in state only, "+
		"since replacing a rule would interrupt its traffic:%s", redescribed)
	warn("Rules are only renamed", "These rules keep their meaning, so no rule is written for them:%s", renamed)
	warn("Rules only leave the state", "With exclusive = false these rules, which no apply declared, stay in the group, and no rule is written for them:%s", dropped)
	if c.madeExclusive && !settled {
		diags.AddAttributeWarning(path.Root("exclusive"), "Rules that are not listed will be deleted",
			"The set becomes exclusive, and which rules that removes is not known until apply. To see them first, apply the other changes alone.")
	}
	return diags
}

// openings says how a configured rule is known to be open only because a field is unset.
func (r rule) openings() string {
	if !r.known(secgroup.Direction) {
		return ""
	}
	var ways []string
	everyAddress, everyPort := secgroup.Openings(r.written())
	if everyAddress && r.known(secgroup.RemotePrefix, secgroup.RemoteGroup, secgroup.RemoteAddressGroup) {
		ways = append(ways, "every address")
	}
	if everyPort && r.known(secgroup.Protocol, secgroup.PortMin, secgroup.PortMax) {
		ways = append(ways, "every port")
	}
	return strings.Join(ways, " and ")
}
