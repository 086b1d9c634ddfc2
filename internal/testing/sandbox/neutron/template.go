package neutron

import (
	"context"
	"fmt"
)

// TemplateRule is one of the rules that Neutron gives each new group.
type TemplateRule struct {
	Direction string `json:"direction"`
	Ethertype string `json:"ethertype"`
	Protocol  string `json:"protocol,omitempty"`
	PortMin   int    `json:"port_range_min,omitempty"`
	PortMax   int    `json:"port_range_max,omitempty"`
	Prefix    string `json:"remote_ip_prefix,omitempty"`
	// RemoteGroup is "PARENT" for the new group itself.
	RemoteGroup string `json:"remote_group_id,omitempty"`
	// InDefault puts the rule in a project's default group, and InOthers in every other one.
	InDefault bool `json:"used_in_default_sg"`
	InOthers  bool `json:"used_in_non_default_sg"`
}

// HasRuleTemplate reports whether the operator chooses a new group's rules, as since Neutron 23.
func (c *Cloud) HasRuleTemplate() bool { return c.Neutron >= 23 }

// AddTemplateRule changes the template of the whole cloud. admin holds the administrator's clients.
func AddTemplateRule(ctx context.Context, admin Clients, rule TemplateRule) error {
	body := map[string]TemplateRule{"default_security_group_rule": rule}
	if _, err := admin.Network.Post(ctx, admin.Network.ServiceURL("default-security-group-rules"), body, nil, nil); err != nil {
		return fmt.Errorf("adding to the rule template: %w", err)
	}
	return nil
}

// seedRuleTemplate adds the stock rules, which come from a migration that does not run on SQLite.
func (c *Cloud) seedRuleTemplate(ctx context.Context) error {
	admin, err := c.SignIn(ctx, c.Admin())
	if err != nil {
		return err
	}
	for _, ethertype := range []string{"IPv4", "IPv6"} {
		for _, rule := range []TemplateRule{
			{Direction: "egress", Ethertype: ethertype, InDefault: true, InOthers: true},
			{Direction: "ingress", Ethertype: ethertype, RemoteGroup: "PARENT", InDefault: true},
		} {
			if err := AddTemplateRule(ctx, admin, rule); err != nil {
				return err
			}
		}
	}
	return nil
}
