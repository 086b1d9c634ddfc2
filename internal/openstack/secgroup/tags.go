package secgroup

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/openstack"
)

// MaxTags is how many tags recent releases of Neutron allow on a group.
const MaxTags = 50

var errNoTags = errors.New("this cloud has no tag API, or withholds it, and tags are where the provider records who owns a group " +
	`and its rules; here they can only be read, with if_exists = "use" or the data source`)

type tagWrite struct {
	tag    string
	wanted bool
}

// tagScript works out a series of writes to a group's tags, so that they can be checked before the first is sent.
type tagScript struct {
	tags   []string
	writes []tagWrite
	// peak is the most tags that the group has after an addition.
	peak int
}

func newTagScript(tags []string) *tagScript { return &tagScript{tags: slices.Clone(tags)} }

func (s *tagScript) add(tags ...string) {
	for _, tag := range tags {
		if !slices.Contains(s.tags, tag) {
			s.tags, s.writes = append(s.tags, tag), append(s.writes, tagWrite{tag, true})
			s.peak = max(s.peak, len(s.tags))
		}
	}
}

func (s *tagScript) remove(tags ...string) {
	for _, tag := range tags {
		if at := slices.Index(s.tags, tag); at >= 0 {
			s.tags, s.writes = slices.Delete(s.tags, at, at+1), append(s.writes, tagWrite{tag, false})
		}
	}
}

func (s *tagScript) removeKey(key markKey, match func(value string) bool) {
	s.remove(key.tagsOf(s.tags, match)...)
}

// take returns the writes since it was last called.
func (s *tagScript) take() []tagWrite {
	writes := s.writes
	s.writes = nil
	return writes
}

func (n neutron) writeTags(ctx context.Context, groupID string, writes []tagWrite) error {
	for _, write := range writes {
		switch err := n.writeTag(ctx, groupID, write); {
		case err == nil || !write.wanted && openstack.HasType(err, "TagNotFound"):
			n.learnt.unseen.note(groupID, fact{tag: write.tag}, write.wanted)
		case openstack.HasType(err, groupNotFound, tagParentNotFound):
			return conflictIfGone(err)
		case openstack.Withheld(err) && !openstack.HasStatus(err, http.StatusForbidden):
			return errNoTags
		case write.wanted:
			return fmt.Errorf("cannot add the tag %q: %w", write.tag, err)
		default:
			return fmt.Errorf("cannot remove the tag %q: %w", write.tag, err)
		}
	}
	return nil
}

// writeTag writes one tag. Replacing the whole list would drop those that others add meanwhile, so that is
// only for a tag that a URL would garble.
func (n neutron) writeTag(ctx context.Context, groupID string, write tagWrite) error {
	if write.tag != "" && !strings.ContainsFunc(write.tag, func(c rune) bool { return c < ' ' || c > '~' || c == '/' }) {
		// Without a format of its own, Neutron takes whatever follows the tag's last dot for one.
		request := openstack.Request{Method: http.MethodDelete, Path: []string{groupsPath, groupID, "tags", write.tag + ".json"}}
		if write.wanted {
			request.Method = http.MethodPut
		}
		return n.connection.Do(ctx, request)
	}
	tags, err := n.tags(ctx, groupID)
	if err != nil {
		return err
	}
	if tags = slices.DeleteFunc(tags, is(write.tag)); write.wanted {
		tags = append(tags, write.tag)
	}
	return n.connection.Do(ctx, openstack.Request{
		Method: http.MethodPut, Path: []string{groupsPath, groupID, "tags"}, Member: "tags", Body: tags, Into: new([]string),
	})
}

func (n neutron) tags(ctx context.Context, groupID string) ([]string, error) {
	group, err := n.fromPrimary(ctx, groupID)
	return group.Tags, err
}
