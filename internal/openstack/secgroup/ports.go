package secgroup

import (
	"context"
	"fmt"
	"net/url"

	"terraform-provider-reconcile/internal/openstack"
)

// ports describes each port that a group is on, as far as they can be seen.
func (n neutron) ports(ctx context.Context, groupID string) ([]string, error) {
	type port struct {
		ID       string `json:"id"`
		Name     string `json:"name"`
		DeviceID string `json:"device_id"`
	}
	query := url.Values{"security_groups": {groupID}, "fields": {"id", "name", "device_id"}}
	ports, err := openstack.List(ctx, n.connection, "ports", query, func(p port) string { return p.ID })
	lines := make([]string, len(ports))
	for i, p := range ports {
		lines[i] = p.ID
		if p.Name != "" {
			lines[i] += fmt.Sprintf(" (%s)", p.Name)
		}
		if p.DeviceID != "" {
			lines[i] += " of device " + p.DeviceID
		}
	}
	return lines, err
}

// describePorts is for a group that Neutron has said is in use.
func (n neutron) describePorts(ctx context.Context, groupID string) string {
	ports, err := n.ports(ctx, groupID)
	if err != nil || len(ports) == 0 {
		return "ports that could not be listed, which may be another project's"
	}
	return "these ports:" + Bullets(ports) + "Take it off them first"
}
