package secgroup

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack"
	"terraform-provider-reconcile/internal/retry"
)

const groupInUse = "SecurityGroupInUse"

// Delete implements [engine.Driver].
func (d Groups) Delete(ctx context.Context, write engine.Write[GroupSpec, Group]) (engine.Reply[Group], error) {
	object := write.Object
	harm, err := d.harmOfDelete(ctx, object)
	if err != nil {
		return engine.Reply[Group]{}, err
	}
	if harm != "" {
		// The rules may belong to a group that this run is deleting too.
		return engine.Reply[Group]{}, retry.Blocked(errors.New(harm))
	}
	err = d.connection.Do(ctx, openstack.Request{
		Method: http.MethodDelete, Path: []string{groupsPath, object.ID}, Revision: object.Live.wire.Revision,
	})
	switch {
	case err == nil || openstack.HasType(err, groupNotFound):
		return engine.Reply[Group]{Gone: true}, nil
	case openstack.HasType(err, groupInUse):
		// A server's ports outlive it for a while.
		err = retry.Transient(fmt.Errorf("the group is still on %s", d.describePorts(ctx, object.ID)))
	}
	return engine.Reply[Group]{}, err
}

// Advise implements [engine.Advisor].
func (d Groups) Advise(ctx context.Context, decision engine.Decision, _ GroupSpec, object *engine.Object[Group]) ([]engine.Notice, error) {
	if decision.Action != engine.ActionDelete {
		return nil, nil
	}
	harm, err := d.harmOfDelete(ctx, object)
	if harm == "" {
		return nil, err
	}
	return []engine.Notice{{
		Summary: "Security group cannot be destroyed as things stand",
		Detail:  fmt.Sprintf("%s: %s.", object.Live.Name, harm),
	}}, nil
}

// harmOfDelete says why a group that we hold must not be deleted, or returns nothing.
func (d Groups) harmOfDelete(ctx context.Context, object *engine.Object[Group]) (string, error) {
	const detach = `set on_destroy = "detach" to leave the group in place`
	if object.Live.Name == defaultGroup {
		return "Neutron keeps the default group for as long as the project exists; " + detach, nil
	}
	// A rule set is ours if it has the owner that the group has.
	ours := func(marker string) bool {
		return slices.ContainsFunc(object.Markers, func(own string) bool { return ownerOf(own) == ownerOf(marker) })
	}
	if others := slices.DeleteFunc(markers(object.Live.wire.Tags, rulesMark, unfinishedMark), ours); len(others) > 0 {
		return fmt.Sprintf("its rules are owned by %q and would go with it; have that owner give them up, or %s", ownerOf(others[0]), detach), nil
	}

	referrers, err := openstack.List(ctx, d.connection, rulesPath, url.Values{"remote_group_id": {object.ID}},
		func(r wireRule) string { return r.ID })
	if err != nil {
		return "", err
	}
	var outside []string
	holders := map[string]*wireGroup{}
	for _, rule := range referrers {
		if rule.GroupID == object.ID {
			continue
		}
		holder, read := holders[rule.GroupID]
		if !read {
			if holder, err = d.group(ctx, rule.GroupID, groupFields); err != nil {
				return "", err
			}
			holders[rule.GroupID] = holder
		}
		switch {
		case holder == nil:
			outside = append(outside, fmt.Sprintf("rule %s in group %s", rule.ID, rule.GroupID))
		case !slices.ContainsFunc(markers(holder.Tags, rulesMark, unfinishedMark), ours):
			outside = append(outside, fmt.Sprintf("rule %s in group %s (%s): %s", rule.ID, holder.Name, holder.ID, rule.meaning()))
		case paused(holder.Tags):
			outside = append(outside, fmt.Sprintf("rule %s in group %s (%s), which carries %s: %s",
				rule.ID, holder.Name, holder.ID, pauseMark, rule.meaning()))
		case len(markers(holder.Tags, sharedMark)) > 0:
			outside = append(outside, fmt.Sprintf("rule %s in group %s (%s), where exclusive = false lets it be anyone's: %s",
				rule.ID, holder.Name, holder.ID, rule.meaning()))
		}
	}
	if len(outside) == 0 {
		return "", nil
	}
	slices.Sort(outside)
	return "rules that are not this owner's to delete refer to it, and Neutron would delete them without a word:" +
		Bullets(outside) + "Delete those rules first, or " + detach, nil
}

// describePorts names the ports that a group is on, as far as they can be seen.
func (d Groups) describePorts(ctx context.Context, groupID string) string {
	type port struct {
		ID       string `json:"id"`
		Name     string `json:"name"`
		DeviceID string `json:"device_id"`
	}
	query := url.Values{"security_groups": {groupID}, "fields": {"id", "name", "device_id"}}
	ports, err := openstack.List(ctx, d.connection, "ports", query, func(p port) string { return p.ID })
	if err != nil || len(ports) == 0 {
		return "ports that could not be listed, which may be another project's"
	}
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
	return "these ports:" + Bullets(lines) + "Take it off them first"
}
