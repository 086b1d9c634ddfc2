// Package secgroup drives Neutron's security groups and their rule sets, and holds the canonical form
// of a rule.
package secgroup

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack"
	"terraform-provider-reconcile/internal/retry"
)

const (
	groupsPath    = "security-groups"
	rulesPath     = "security-group-rules"
	groupMember   = "security_group"
	groupNotFound = "SecurityGroupNotFound"
)

// neutron is the requests that both drivers make.
type neutron struct{ connection *openstack.Connection }

// Scope implements [engine.Scoper].
func (n neutron) Scope(ctx context.Context) (string, error) { return n.connection.Scope(ctx) }

// group returns nil if Neutron says that there is none. No fields means all of them.
func (n neutron) group(ctx context.Context, id string, fields []string) (*wireGroup, error) {
	var group wireGroup
	request := openstack.Request{Method: http.MethodGet, Path: []string{groupsPath, strings.ToLower(id)}, Member: groupMember, Into: &group}
	if fields != nil {
		request.Query = url.Values{"fields": fields}
	}
	if err := n.connection.Do(ctx, request); openstack.HasType(err, groupNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &group, nil
}

// groups lists the project's own groups, or those that have exactly the given name.
func (n neutron) groups(ctx context.Context, name string, fields []string) ([]wireGroup, error) {
	project, err := n.connection.Project(ctx)
	if err != nil {
		return nil, err
	}
	query := url.Values{"project_id": {project}, "fields": fields}
	if name != "" {
		query.Set("name", name)
	}
	groups, err := openstack.List(ctx, n.connection, groupsPath, query, func(g wireGroup) string { return g.ID })
	// Neutron also lists groups that are shared with the project, and on MySQL ignores letter case.
	groups = slices.DeleteFunc(groups, func(g wireGroup) bool { return g.Project != project || name != "" && g.Name != name })
	slices.SortFunc(groups, func(a, b wireGroup) int { return strings.Compare(a.Name+a.ID, b.Name+b.ID) })
	return groups, err
}

func (n neutron) addTags(ctx context.Context, groupID string, tags ...string) error {
	for _, tag := range tags {
		if err := n.writeTag(ctx, http.MethodPut, groupID, tag); err != nil {
			return fmt.Errorf("cannot add the tag %q: %w", tag, err)
		}
	}
	return nil
}

func (n neutron) removeTags(ctx context.Context, groupID string, tags ...string) error {
	for _, tag := range tags {
		if err := n.writeTag(ctx, http.MethodDelete, groupID, tag); err != nil && !openstack.HasType(err, "TagNotFound") {
			return fmt.Errorf("cannot remove the tag %q: %w", tag, err)
		}
	}
	return nil
}

// writeTag writes one tag. Replacing the whole list would drop those that others add meanwhile.
func (n neutron) writeTag(ctx context.Context, method, groupID, tag string) error {
	if strings.ContainsFunc(tag, func(c rune) bool { return c > unicode.MaxASCII }) {
		return n.rewriteTags(ctx, groupID, tag, method == http.MethodPut)
	}
	// Without a format of its own, Neutron takes whatever follows the tag's last dot for one.
	return conflictIfGone(n.connection.Do(ctx, openstack.Request{Method: method, Path: []string{groupsPath, groupID, "tags", tag + ".json"}}))
}

// rewriteTags replaces the whole list, just after reading it, for a tag that a URL would garble.
func (n neutron) rewriteTags(ctx context.Context, groupID, tag string, wanted bool) error {
	var tags []string
	request := openstack.Request{Method: http.MethodGet, Path: []string{groupsPath, groupID, "tags"}, Member: "tags", Into: &tags}
	if err := n.connection.Do(ctx, request); err != nil {
		return conflictIfGone(err)
	}
	if tags = slices.DeleteFunc(tags, is(tag)); wanted {
		tags = append(tags, tag)
	}
	request.Method, request.Body = http.MethodPut, tags
	return conflictIfGone(n.connection.Do(ctx, request))
}

// conflictIfGone makes the engine look again after a write to a group that has been deleted.
func conflictIfGone(err error) error {
	if openstack.HasType(err, groupNotFound, "TagResourceNotFound") {
		return retry.Conflict(err)
	}
	return err
}

// observeAll turns a listing into observations.
func observeAll[L any](groups []wireGroup, observe func(wireGroup) *engine.Object[L]) []*engine.Object[L] {
	objects := make([]*engine.Object[L], len(groups))
	for i, group := range groups {
		objects[i] = observe(group)
	}
	return objects
}

// Bullets lists things in a message, up to as many as can be read.
func Bullets(items []string) string {
	const most = 20
	if len(items) > most {
		items = append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return "\n  - " + strings.Join(items, "\n  - ") + "\n"
}
