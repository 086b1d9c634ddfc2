package privatedns

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-reconcile/internal/engine"
)

// The everyday update changes a few values. Its writes are conditional, and it can clash with nothing else in the
// zone, so it reads only those record sets and the SOA, where a listing of a full zone takes 25 requests in a row.

// mostEdits is how many record sets such an update may change.
const mostEdits = 20

// Edits returns the keys of the record sets that an update changes, if they are few and it does nothing else.
// It is for a resource that had nothing to do at its last refresh.
func (r CollectionRequest) Edits() []string {
	if len(r.Want) != len(r.Applied) {
		return nil
	}
	var keys []string
	for key, want := range r.Want {
		applied, ok := r.Applied[key]
		if !ok || r.Drift[key] != "" {
			return nil
		}
		if applied.TTL != want.TTL || !slices.Equal(applied.Records, want.Records) {
			keys = append(keys, key)
		}
	}
	if len(keys) > mostEdits {
		return nil
	}
	for _, rest := range r.written(keys).Adopted {
		if len(rest) == 0 {
			// The collection's mark changes too.
			return nil
		}
	}
	slices.Sort(keys)
	return keys
}

// written returns the holding once the record sets carry the collection's marker.
func (h Holding) written(keys []string) Holding {
	h.Adopted = maps.Clone(h.Adopted)
	for marks, adopted := range h.Adopted {
		h.Adopted[marks] = slices.DeleteFunc(slices.Clone(adopted), func(key string) bool { return slices.Contains(keys, key) })
	}
	return h
}

// ApplyEdits carries out an update that has [CollectionRequest.Edits], and returns what the resource then holds.
// It returns nil if it meets anything but record sets of its own to overwrite, and leaves that to [Service.ApplyCollection].
func (s *Service) ApplyEdits(ctx context.Context, e *engine.Engine, request CollectionRequest, timeout time.Duration) (*Holding, error) {
	keys, turn := request.Edits(), s.view(request.ID.Zone).applying
	if len(keys) == 0 || !turn.TryAcquire(1) {
		return nil, nil
	}
	defer turn.Release(1)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	p := s.planEdits(ctx, e, request, keys)
	if p == nil {
		return nil, nil
	}
	err := p.members.ApplyGroups(ctx, slices.Concat(p.stages()...))
	if _, refused := engine.IsRefusal(err); err != nil && !refused {
		return nil, err
	}
	if held, adopted := p.holding(); err != nil || len(held) < len(keys) || len(adopted) > 0 {
		return nil, nil
	}
	return new(request.written(keys)), nil
}

// planEdits returns nil unless each of the record sets is held and is to be updated.
func (s *Service) planEdits(ctx context.Context, e *engine.Engine, request CollectionRequest, keys []string) *CollectionPlan {
	sets, want := make([]*engine.Object[RecordSet], len(keys)+1), map[string]RecordSetSpec{}
	var reads errgroup.Group
	reads.Go(func() (err error) {
		sets[len(keys)], err = s.getRecordSet(ctx, RecordSetID{Zone: request.ID.Zone, Type: soaType, Name: Apex})
		return err
	})
	for i, key := range keys {
		spec := request.Want[key]
		want[key] = spec
		reads.Go(func() (err error) {
			sets[i], err = s.observeRecordSet(ctx, spec.RecordSetID, false, true)
			return err
		})
	}
	if reads.Wait() != nil || slices.Contains(sets, nil) {
		return nil
	}
	request.Want = want
	p := s.planFrom(e, request, sets)
	if p.lost != nil || p.takenOver != nil || slices.ContainsFunc(p.wanted, func(m *member) bool { return m.Decision.Action != engine.ActionUpdate }) {
		return nil
	}
	return p
}
