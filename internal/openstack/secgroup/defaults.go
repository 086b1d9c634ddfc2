package secgroup

import (
	"context"
	"slices"
	"sync"

	"terraform-provider-reconcile/internal/openstack"
)

// stockRules are what Neutron gives a new group, unless the operator has changed its template.
var stockRules = []wireRule{{Direction: egress, Ethertype: ipv4}, {Direction: egress, Ethertype: ipv6}}

var stockMeanings = sync.OnceValue(func() []Rule {
	rules := make([]Rule, len(stockRules))
	for i, wire := range stockRules {
		rules[i] = wire.meaning()
	}
	return rules
})

// DefaultRules returns the rules that a group may have been given when it was made: the stock ones, and those
// of the operator's template.
func (n neutron) DefaultRules(ctx context.Context, groupID string) ([]Rule, error) {
	template := n.learnt.template.Load()
	if template == nil {
		type templateRule struct {
			wireRule
			Used bool `json:"used_in_non_default_sg"`
		}
		listed, err := openstack.List(ctx, n.connection, "default-security-group-rules", nil, func(r templateRule) string { return r.ID })
		if err != nil && !openstack.Withheld(err) {
			return nil, err
		}
		template = new(slices.Clone(stockRules))
		for _, rule := range listed {
			if rule.Used {
				*template = append(*template, rule.wireRule)
			}
		}
		n.learnt.template.Store(template)
	}
	var rules []Rule
	for _, wire := range *template {
		if wire.RemoteGroup == "PARENT" {
			wire.RemoteGroup = groupID
		}
		if rule := wire.meaning(); !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return rules, nil
}
