package firewall

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/gophercloud/gophercloud/v2"
)

// Members is the addresses or prefixes that each remote stands for, by the ID of its security group or address group.
type Members map[string][]string

// Group is a security group at one moment, with its rules just as Neutron gave them.
type Group struct {
	ID       string            `json:"id"`
	Stateful bool              `json:"stateful"`
	Rules    []json.RawMessage `json:"security_group_rules"`
	Members  Members           `json:"members"`
}

// ReadGroup reads a group and the project's address groups. The sandbox has no servers, so the caller says
// which addresses the ports of each security group have.
func ReadGroup(ctx context.Context, network *gophercloud.ServiceClient, id string, ports Members) (Group, error) {
	var reply struct {
		Group         Group `json:"security_group"`
		AddressGroups []struct {
			ID        string   `json:"id"`
			Addresses []string `json:"addresses"`
		} `json:"address_groups"`
	}
	for _, path := range []string{"security-groups/" + id, "address-groups"} {
		if _, err := network.Get(ctx, network.ResourceBaseURL()+path, &reply, nil); err != nil {
			return Group{}, err
		}
	}
	reply.Group.Members = Members{}
	maps.Copy(reply.Group.Members, ports)
	for _, group := range reply.AddressGroups {
		reply.Group.Members[group.ID] = group.Addresses
	}
	return reply.Group, nil
}
