package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/testing/sandbox"
)

const (
	firstPort, changedPort = 443, 8443
	// rulesInBatch keeps a request under the 112 KiB that OpenStack allows.
	rulesInBatch = 500
)

type openStack struct {
	access sandbox.OpenStackAccess
	client
}

type securityGroup struct {
	ID    string `json:"id"`
	Rules []rule `json:"security_group_rules"`
}

type rule struct {
	ID   string `json:"id"`
	Port int    `json:"port_range_min"`
}

func startOpenStack(ctx context.Context, l *lab) (backend, error) {
	cloud, err := l.servers.StartOpenStack(ctx)
	if err != nil {
		return nil, err
	}
	admin, err := cloud.SignIn(ctx, cloud.Admin())
	if err != nil {
		return nil, err
	}
	account, err := cloud.NewMember(ctx, admin)
	if err != nil {
		return nil, err
	}
	member, err := cloud.SignIn(ctx, account)
	if err != nil {
		return nil, err
	}
	access, err := l.front.OpenStack(cloud, account, false)
	if err != nil {
		return nil, err
	}
	o := openStack{access, client{
		transport: &http.Transport{MaxIdleConnsPerHost: parallelism}, base: access.NetworkURL + "/v2.0",
		header: http.Header{"X-Auth-Token": {member.Network.Token()}},
	}}
	return o, o.warmUp(ctx)
}

// warmUp makes each kind of request once, or Neutron's loading of code and queries would count against the first side.
func (o openStack) warmUp(ctx context.Context) error {
	made, err := o.createGroup(ctx, job{name: "warm-up", size: 1})
	if err != nil {
		return err
	}
	group := "/security-groups/" + made.ID
	for _, request := range []struct{ method, path, body string }{
		{http.MethodGet, "/quotas/" + o.access.ProjectID + "/details", ""},
		{http.MethodGet, "/security-groups", ""},
		{http.MethodGet, "/security-group-rules/" + made.Rules[0].ID, ""},
		{http.MethodGet, group, ""},
		{http.MethodPut, group, `{"security_group":{"description":"warm"}}`},
		{http.MethodPut, group + "/tags/warm", ""},
		{http.MethodDelete, group + "/tags/warm", ""},
		{http.MethodDelete, group, ""},
	} {
		if _, err := o.call(ctx, request.method, request.path, request.body, nil); err != nil {
			return err
		}
	}
	return nil
}

func (o openStack) environ() []string { return o.access.Environ() }

func (openStack) rest() {}

func (o openStack) count(ctx context.Context, j job) (tally, error) {
	var list struct {
		Groups []securityGroup `json:"security_groups"`
	}
	_, err := o.call(ctx, http.MethodGet, "/security-groups?name="+j.name, "", &list)
	var found tally
	for _, group := range list.Groups {
		for _, r := range group.Rules {
			found.add(r.Port == changedPort)
		}
	}
	return found, err
}

func (o openStack) floor(j job) func(context.Context, step) error {
	var group securityGroup
	return func(ctx context.Context, s step) (err error) {
		switch s {
		case apply:
			group, err = o.createGroup(ctx, j)
			return err
		case change:
			added, err := o.addRules(ctx, group.ID, 0, 1, changedPort)
			if err != nil {
				return err
			}
			old := group.Rules[:1]
			group.Rules = slices.Concat(added, group.Rules[1:])
			return o.deleteRules(ctx, old)
		default:
			// Deleting the group would take its rules, but Terraform has both providers delete them first.
			if err := o.deleteRules(ctx, group.Rules); err != nil {
				return err
			}
			return o.write(ctx, http.MethodDelete, "/security-groups/"+group.ID, "")
		}
	}
}

func (o openStack) createGroup(ctx context.Context, j job) (securityGroup, error) {
	var made struct {
		Group securityGroup `json:"security_group"`
	}
	if _, err := o.call(ctx, http.MethodPost, "/security-groups", fmt.Sprintf(`{"security_group":{"name":%q}}`, j.name), &made); err != nil {
		return securityGroup{}, err
	}
	group, err := securityGroup{ID: made.Group.ID}, o.deleteRules(ctx, made.Group.Rules)
	for from := 0; from < j.size && err == nil; from += rulesInBatch {
		var added []rule
		added, err = o.addRules(ctx, group.ID, from, min(j.size, from+rulesInBatch), firstPort)
		group.Rules = append(group.Rules, added...)
	}
	return group, err
}

func (o openStack) addRules(ctx context.Context, groupID string, from, to, port int) ([]rule, error) {
	var rules []string
	for i := from; i < to; i++ {
		rules = append(rules, fmt.Sprintf(`{"security_group_id":%q,"direction":"ingress","ethertype":"IPv4","protocol":"tcp",`+
			`"port_range_min":%d,"port_range_max":%[2]d,"remote_ip_prefix":"%s/32"}`, groupID, port, address(i)))
	}
	var made securityGroup
	_, err := o.call(ctx, http.MethodPost, "/security-group-rules", `{"security_group_rules":[`+strings.Join(rules, ",")+`]}`, &made)
	return made.Rules, err
}

func (o openStack) deleteRules(ctx context.Context, rules []rule) error {
	return each(len(rules), func(i int) error { return o.write(ctx, http.MethodDelete, "/security-group-rules/"+rules[i].ID, "") })
}
