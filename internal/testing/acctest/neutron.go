package acctest

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"

	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// Neutron is a test's project, reached without the provider or the proxy.
type Neutron struct {
	t       testing.TB
	client  *gophercloud.ServiceClient
	project string
}

// NeutronOf returns the project as its member sees it.
func NeutronOf(t testing.TB, env *sandboxtest.Env) Neutron {
	return Neutron{t: t, client: env.OpenStack.Network, project: env.OpenStack.ProjectID}
}

// NeutronAdminOf returns the project as the cloud's administrator sees it.
func NeutronAdminOf(t testing.TB, env *sandboxtest.Env) Neutron {
	return Neutron{t: t, client: env.OpenStack.Admin.Network, project: env.OpenStack.ProjectID}
}

// Group is a security group in Neutron's own words.
type Group struct {
	ID          string   `json:"id"`
	Project     string   `json:"project_id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Stateful    bool     `json:"stateful"`
	Revision    int      `json:"revision_number"`
	Tags        []string `json:"tags"`
	Rules       []Rule   `json:"security_group_rules"`
}

// Rule is a rule in Neutron's own words.
type Rule struct {
	ID           string `json:"id,omitempty"`
	GroupID      string `json:"security_group_id"`
	Direction    string `json:"direction"`
	Ethertype    string `json:"ethertype,omitempty"`
	Protocol     string `json:"protocol,omitempty"`
	Min          *int   `json:"port_range_min"`
	Max          *int   `json:"port_range_max"`
	Prefix       string `json:"remote_ip_prefix,omitempty"`
	RemoteGroup  string `json:"remote_group_id,omitempty"`
	AddressGroup string `json:"remote_address_group_id,omitempty"`
	Description  string `json:"description"`
}

// TCP is an ingress rule for one port.
func TCP(port int, prefix string) Rule {
	return Rule{Direction: "ingress", Protocol: "tcp", Min: &port, Max: &port, Prefix: prefix}
}

// String gives the fields that are set: "ingress IPv4 tcp 443 443 10.0.0.0/8".
func (r Rule) String() string {
	words := []string{r.Direction, r.Ethertype, r.Protocol}
	for _, port := range []*int{r.Min, r.Max} {
		if port != nil {
			words = append(words, fmt.Sprint(*port))
		}
	}
	return strings.Join(strings.Fields(strings.Join(append(words, r.Prefix, r.RemoteGroup, r.AddressGroup), " ")), " ")
}

// RuleLines returns the group's rules as sorted text.
func (g Group) RuleLines() []string {
	lines := []string{}
	for _, rule := range g.Rules {
		lines = append(lines, rule.String())
	}
	slices.Sort(lines)
	return lines
}

// Try makes a request and returns its error.
func (n Neutron) Try(method, path string, body, into any) error {
	options := &gophercloud.RequestOpts{
		JSONBody: body, JSONResponse: into, OkCodes: []int{http.StatusOK, http.StatusCreated, http.StatusNoContent},
	}
	_, err := n.client.Request(context.WithoutCancel(n.t.Context()), method, n.client.ResourceBaseURL()+path, options) //nolint:bodyclose // gophercloud closes it.
	return err
}

// Do makes a request that must succeed.
func (n Neutron) Do(method, path string, body, into any) {
	n.t.Helper()
	if err := n.Try(method, path, body, into); err != nil {
		n.t.Fatalf("%s %s: %v", method, path, err)
	}
}

// CreateGroup makes a group, with Neutron's default rules, and returns its ID.
func (n Neutron) CreateGroup(name string) string {
	n.t.Helper()
	var reply map[string]Group
	n.Do(http.MethodPost, "security-groups", map[string]any{"security_group": map[string]string{"name": name}}, &reply)
	return reply["security_group"].ID
}

// Group reads a group that must exist.
func (n Neutron) Group(id string) Group {
	n.t.Helper()
	var reply map[string]Group
	n.Do(http.MethodGet, "security-groups/"+id, nil, &reply)
	return reply["security_group"]
}

// GroupsNamed lists the project's groups of one name.
func (n Neutron) GroupsNamed(name string) []Group {
	n.t.Helper()
	var reply struct {
		Groups []Group `json:"security_groups"`
	}
	n.Do(http.MethodGet, "security-groups?"+url.Values{"name": {name}, "project_id": {n.project}}.Encode(), nil, &reply)
	return reply.Groups
}

// AddRules adds rules to a group, and returns them as Neutron stored them.
func (n Neutron) AddRules(groupID string, rules ...Rule) []Rule {
	n.t.Helper()
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].GroupID = groupID
	}
	var reply map[string][]Rule
	n.Do(http.MethodPost, "security-group-rules", map[string]any{"security_group_rules": rules}, &reply)
	return reply["security_group_rules"]
}

// DeleteRules deletes rules by their IDs.
func (n Neutron) DeleteRules(rules ...Rule) {
	n.t.Helper()
	for _, rule := range rules {
		n.Do(http.MethodDelete, "security-group-rules/"+rule.ID, nil, nil)
	}
}

// AttachPort puts a group on a new port, and returns the port's ID.
func (n Neutron) AttachPort(groupID, name string) string {
	n.t.Helper()
	var made map[string]struct {
		ID string `json:"id"`
	}
	n.Do(http.MethodPost, "networks", map[string]any{"network": map[string]any{}}, &made)
	port := map[string]any{"name": name, "network_id": made["network"].ID, "security_groups": []string{groupID}}
	n.Do(http.MethodPost, "ports", map[string]any{"port": port}, &made)
	return made["port"].ID
}

// Retag removes the group's tags that start with one of the prefixes, and adds others.
func (n Neutron) Retag(groupID string, prefixes []string, add ...string) {
	n.t.Helper()
	tags := slices.DeleteFunc(n.Group(groupID).Tags, func(tag string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(tag, prefix) })
	})
	n.Do(http.MethodPut, "security-groups/"+groupID+"/tags", map[string]any{"tags": append(tags, add...)}, nil)
}
