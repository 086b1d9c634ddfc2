package secgroup

import (
	"strconv"
)

// wireGroup is a group as Neutron returns it.
type wireGroup struct {
	ID          string     `json:"id"`
	Project     string     `json:"project_id"`
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Stateful    *bool      `json:"stateful"`
	Revision    *int       `json:"revision_number"`
	Shared      bool       `json:"shared"`
	Tags        []string   `json:"tags"`
	Rules       []wireRule `json:"security_group_rules"`
}

// groupFields asks for a group without its rules, which are most of the cost of reading one.
var groupFields = []string{"id", "project_id", "name", "description", "stateful", "revision_number", "shared", "tags"}

func version(revision *int) string {
	if revision == nil {
		return ""
	}
	return strconv.Itoa(*revision)
}

// groupEdit is the fields that a request sets.
type groupEdit struct {
	Name        *string `json:"name,omitempty"`
	Description *string `json:"description,omitempty"`
	Stateful    *bool   `json:"stateful,omitempty"`
	Project     string  `json:"project_id,omitempty"`
}

// wireRule is a rule in a request or a reply. gophercloud's own cannot tell ICMP type 0 from none.
type wireRule struct {
	ID           string `json:"id,omitempty"`
	GroupID      string `json:"security_group_id"`
	Project      string `json:"project_id,omitempty"`
	Direction    string `json:"direction"`
	Ethertype    string `json:"ethertype"`
	Protocol     string `json:"protocol,omitempty"`
	PortMin      *int   `json:"port_range_min,omitempty"`
	PortMax      *int   `json:"port_range_max,omitempty"`
	Prefix       string `json:"remote_ip_prefix,omitempty"`
	RemoteGroup  string `json:"remote_group_id,omitempty"`
	AddressGroup string `json:"remote_address_group_id,omitempty"`
	Description  string `json:"description,omitempty"`
}

func (w wireRule) meaning() Rule {
	f := Fields{
		Direction: w.Direction, Ethertype: w.Ethertype, Protocol: w.Protocol,
		RemotePrefix: w.Prefix, RemoteGroup: w.RemoteGroup, RemoteAddressGroup: w.AddressGroup,
	}
	if w.PortMin != nil {
		f[PortMin] = strconv.Itoa(*w.PortMin)
	}
	if w.PortMax != nil {
		f[PortMax] = strconv.Itoa(*w.PortMax)
	}
	rule, _ := Parse(f)
	// Some clouds give every port as 0 to 65535.
	if !rule.protocol.isICMP() && rule.low == 0 && rule.high == lastPort {
		rule.low = firstPort
	}
	return rule
}

func (n NamedRule) wire(groupID string) wireRule {
	r, f := n.Rule, n.Rule.Fields()
	w := wireRule{
		GroupID: groupID, Direction: f[Direction], Ethertype: f[Ethertype], Description: n.Description,
		Prefix: f[RemotePrefix], RemoteGroup: r.group, AddressGroup: r.addressGroup,
	}
	// Older iptables drivers look the name ipip up in /etc/protocols, where it is protocol 94.
	if n.Numbered || r.protocol == ipip {
		w.Protocol = r.protocol.number()
	} else if r.protocol != anyProtocol {
		w.Protocol = string(r.protocol)
	}
	if r.everyPort() {
		return w
	}
	if r.low != unset {
		w.PortMin = &r.low
	}
	if r.high != unset {
		w.PortMax = &r.high
	}
	return w
}
