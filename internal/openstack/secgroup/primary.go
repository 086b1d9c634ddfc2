package secgroup

import (
	"context"
	"errors"
	"maps"
	"strings"
	"sync"

	"terraform-provider-reconcile/internal/retry"
)

// Some clouds answer reads from a replica of the database. So whatever a set deletes or lets go of is decided from
// an answer as recent as the primary's, and an apply goes by no read that is older than its own writes.

// fromPrimary reads a group with an empty update, which changes nothing, not even the revision.
func (n neutron) fromPrimary(ctx context.Context, id string) (wireGroup, error) {
	return n.edit(ctx, id, groupEdit{}, nil)
}

// groupSince returns a group that is no older than the writes which have just been made, or than now if there are none.
// An ordinary read will do if it shows them. That takes Neutron a fraction of the time, and also serves as the read-back.
func (n neutron) groupSince(ctx context.Context, before RuleSet, written map[fact]bool) (wireGroup, error) {
	if len(written) > 0 {
		group, err := n.recentGroup(ctx, before.GroupID, true)
		if err != nil {
			return wireGroup{}, err
		}
		// A read from before a rule was made lacks it too.
		if group != nil && group.isNewerThan(before.revision) && group.shows(written) {
			return *group, nil
		}
	}
	return n.fromPrimary(ctx, before.GroupID)
}

func (g wireGroup) isNewerThan(revision *int) bool {
	return g.Revision != nil && revision != nil && *g.Revision > *revision
}

// fact is a tag, a rule's ID or a rule's meaning, which a group has or has not.
type fact struct {
	tag, ruleID string
	rule        Rule
}

// unseenWrites has, for each group, what this run's writes have made true or false and no read has shown yet.
type unseenWrites struct {
	mu      sync.Mutex
	byGroup map[string]map[fact]bool
}

func (u *unseenWrites) note(groupID string, written fact, present bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	groupID = strings.ToLower(groupID)
	if u.byGroup == nil {
		u.byGroup = map[string]map[fact]bool{}
	}
	if u.byGroup[groupID] == nil {
		u.byGroup[groupID] = map[fact]bool{}
	}
	u.byGroup[groupID][written] = present
}

func (u *unseenWrites) of(groupID string) map[fact]bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return maps.Clone(u.byGroup[strings.ToLower(groupID)])
}

// forget keeps what other sets of the run have written since the read began.
func (u *unseenWrites) forget(groupID string, seen map[fact]bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	maps.DeleteFunc(u.byGroup[strings.ToLower(groupID)], func(written fact, present bool) bool {
		was, ok := seen[written]
		return ok && was == present
	})
}

func (g wireGroup) shows(writes map[fact]bool) bool {
	has := map[fact]bool{}
	for _, tag := range g.Tags {
		has[fact{tag: tag}] = true
	}
	for _, wire := range g.Rules {
		has[fact{ruleID: wire.ID}], has[fact{rule: wire.meaning()}] = true, true
	}
	for written, present := range writes {
		if has[written] != present {
			return false
		}
	}
	return true
}

var errReadsLag = errors.New("the cloud's reads do not show this run's last write yet")

// groupAfterWrites is recentGroup, but fails while the read is older than this run's writes. An apply could go on
// from the primary, but the next plan cannot, and would see the group as it was.
func (n neutron) groupAfterWrites(ctx context.Context, id string, shared bool) (*wireGroup, error) {
	writes := n.learnt.unseen.of(id)
	group, err := n.recentGroup(ctx, id, shared)
	if group == nil || shared || len(writes) == 0 {
		return group, err
	}
	if !group.shows(writes) {
		// Someone may have undone a write. Tags move the revision as rules do.
		primary, err := n.fromPrimary(ctx, group.ID)
		if err != nil {
			return nil, err
		}
		if version(primary.Revision) != version(group.Revision) {
			return nil, retry.Transient(errReadsLag)
		}
	}
	n.learnt.unseen.forget(id, writes)
	return group, nil
}
