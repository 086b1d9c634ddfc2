package secgroup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack"
	"terraform-provider-reconcile/internal/retry"
)

const (
	// largestBatch keeps a request under the 112 KiB that OpenStack's middleware allows.
	largestBatch = 110_000
	// parallelDeletes is modest because every delete updates the same group's revision.
	parallelDeletes = 4
	// toleratedFailures is how many deletes may fail in a row before the rest are put off.
	toleratedFailures = 8
)

// edit is the rules that one update creates and deletes.
type edit struct {
	groupID  string
	missing  []NamedRule
	unwanted []LiveRule
}

func newEdit(write engine.Write[RuleSetSpec, RuleSet]) edit {
	e := edit{groupID: write.Object.ID, missing: missingRules(write.Spec, write.Object.Live)}
	removed := map[string]bool{}
	for _, change := range write.Changes {
		removed[change.Part] = true
	}
	for _, found := range write.Object.Live.Rules {
		if removed[found.Rule.Key()] {
			e.unwanted = append(e.unwanted, found)
		}
	}
	return e
}

// carryOut creates and only then deletes, so that traffic which both the old and the new rules allow is
// never cut. If it has to make room in the quota it does only that, and reports that it is not done.
func (d RuleSets) carryOut(ctx context.Context, e edit, checkQuota bool) (done bool, err error) {
	if checkQuota {
		if early, err := d.deletionsForRoom(ctx, e); err != nil || len(early) > 0 {
			return false, cmp.Or(err, d.deleteRules(ctx, early))
		}
	}
	for len(e.missing) > 0 {
		created, err := d.createBatch(ctx, e.groupID, e.missing)
		if openstack.HasType(err, overQuota) {
			early, shortage := d.deletionsForRoom(ctx, e)
			if len(early) == 0 {
				return false, cmp.Or(shortage, retry.Blocked(err))
			}
			return false, d.deleteRules(ctx, early)
		} else if err != nil {
			return false, err
		}
		e.missing = e.missing[created:]
	}
	err = d.deleteRules(ctx, e.unwanted)
	return err == nil, err
}

// createBatch creates as many of the rules as fit in one request, which Neutron takes or refuses whole.
func (d RuleSets) createBatch(ctx context.Context, groupID string, rules []NamedRule) (int, error) {
	var batch []json.RawMessage
	size := 0
	for _, named := range rules {
		encoded, err := json.Marshal(named.wire(groupID))
		if err != nil {
			return 0, err
		}
		if size += len(encoded) + len(","); size > largestBatch && len(batch) > 0 {
			break
		}
		batch = append(batch, encoded)
	}
	err := d.connection.Do(ctx, openstack.Request{Method: http.MethodPost, Path: []string{rulesPath}, Member: "security_group_rules", Body: batch})
	if openstack.HasType(err, "SecurityGroupRuleExists") {
		return 0, retry.Conflict(err)
	}
	if !openstack.HasStatus(err, http.StatusNotFound) {
		return len(batch), err
	}
	// Neutron reports a missing remote as it does a missing parent, but for the ID in its message.
	for _, named := range rules {
		if remote := cmp.Or(named.Rule.group, named.Rule.addressGroup); remote != "" && remote != groupID && strings.Contains(err.Error(), remote) {
			return 0, fmt.Errorf("rules[%q] refers to %s, which does not exist or is not shared with this project", named.Name, remote)
		}
	}
	return 0, conflictIfGone(err)
}

// deleteRules goes on past a failure, so that neither one rule nor a flaky network holds up the rest.
func (d RuleSets) deleteRules(ctx context.Context, rules []LiveRule) error {
	failures := make([]error, len(rules))
	var inARow atomic.Int64
	var workers errgroup.Group
	workers.SetLimit(parallelDeletes)
	for i, rule := range rules {
		if inARow.Load() > toleratedFailures {
			break
		}
		workers.Go(func() error {
			err := d.connection.Do(ctx, openstack.Request{Method: http.MethodDelete, Path: []string{rulesPath, rule.ID}})
			if err == nil || openstack.HasType(err, "SecurityGroupRuleNotFound", groupNotFound) {
				inARow.Store(0)
				return nil
			}
			if failures[i] = err; openstack.HasStatus(err, http.StatusForbidden) {
				return nil
			}
			inARow.Add(1)
			return fmt.Errorf("cannot delete rule %s (%s): %w", rule.ID, rule.Rule, err)
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}

	var forbidden []string
	for i, err := range failures {
		if err != nil {
			forbidden = append(forbidden, fmt.Sprintf("rule %s: %s", rules[i].ID, rules[i].Rule))
		}
	}
	if len(forbidden) == 0 {
		return nil
	}
	slices.Sort(forbidden)
	return errors.New("the project may not delete these rules (403), as happens with rules that an administrator added:" +
		Bullets(forbidden) + "Have an administrator delete them, or leave them alone with exclusive = false")
}
