package secgroup

import (
	"context"
	"strings"
	"time"
)

// reuseTime is how long a read is as good as another. Terraform follows a group's refresh at once with those of its
// sets, a refresh with its plan, and the plan that an apply repeats with its write.
const reuseTime = time.Second

// recentRead is a read of a group with its rules, which takes Neutron far longer than any other.
type recentRead struct {
	group  *wireGroup
	writes int64
	at     time.Time
}

// recentGroup is groupWithRules, but a shared read also serves those that follow, up to the first that is not
// shared, unless the connection has written since.
func (n neutron) recentGroup(ctx context.Context, id string, shared bool) (*wireGroup, error) {
	id, writes := strings.ToLower(id), n.connection.Writes()
	recall := n.learnt.reads.Take
	if shared {
		recall = n.learnt.reads.Load
	}
	if read := recall(id); read != nil && read.writes == writes && time.Since(read.at) < reuseTime {
		return read.group, nil
	}
	group, err := n.groupWithRules(ctx, id)
	if group != nil && shared {
		n.learnt.reads.Store(id, &recentRead{group, writes, time.Now()})
	}
	return group, err
}
