package privatedns

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"terraform-provider-reconcile/internal/engine"
)

// The everyday update changes a few values. Its writes are conditional, and it can clash with nothing else in the
// zone, so it reads only those record sets and the SOA, where a listing of a full zone takes 25 requests in a row.

// mostEdits is how many record sets such an update may change.
const mostEdits = 20

// edits returns the keys of the record sets that an update changes, if they are few and it does nothing else.
// It is for a resource that had nothing to do at its last refresh.
func (r CollectionRequest) edits() []string {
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

// CanEdit reports whether [Service.ApplyEdits] would carry out the update as the zone now is.
func (s *Service) CanEdit(ctx context.Context, e *engine.Engine, request CollectionRequest) bool {
	return s.planEdits(ctx, e, request) != nil
}

// ApplyEdits carries out an update that only changes a few values, and returns what the resource then holds. It
// returns nil if it meets anything but record sets of its own to overwrite, and leaves that to [Service.ApplyCollection].
func (s *Service) ApplyEdits(ctx context.Context, e *engine.Engine, request CollectionRequest, timeout time.Duration) (*Holding, error) {
	turn := s.view(request.ID.Zone).applying
	if !turn.TryAcquire(1) {
		return nil, nil //nolint:nilnil // Nothing has failed.
	}
	defer turn.Release(1)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// These reads are not retried, so they leave most of the time to those that are.
	reading, cancel := context.WithTimeout(ctx, timeout/3)
	defer cancel()
	p := s.planEdits(reading, e, request)
	if p == nil {
		return nil, nil //nolint:nilnil // Nothing has failed.
	}
	err := p.writeMembers(ctx)
	if _, refused := engine.IsRefusal(err); err != nil && !refused {
		return nil, err
	}
	if held, adopted := p.holding(); err == nil && len(held) == len(p.wanted) && len(adopted) == 0 {
		return new(request.written(held)), nil
	}
	return nil, nil //nolint:nilnil // A refusal is worded from the whole zone.
}

// planEdits returns nil unless each of the edited record sets is held and is to be updated.
func (s *Service) planEdits(ctx context.Context, e *engine.Engine, request CollectionRequest) *CollectionPlan {
	keys := request.edits()
	if len(keys) == 0 {
		return nil
	}
	ids, want := []RecordSetID{request.ID.Zone.soa()}, map[string]RecordSetSpec{}
	for _, key := range keys {
		ids, want[key] = append(ids, request.Want[key].RecordSetID), request.Want[key]
	}
	sets := make([]*engine.Object[RecordSet], len(ids))
	var reads sync.WaitGroup
	for i, id := range ids {
		reads.Go(func() { sets[i] = s.readForEdit(ctx, id) })
	}
	if reads.Wait(); slices.Contains(sets, nil) {
		return nil
	}
	request.Want = want
	p := s.planFrom(e, request, sets)
	mustMarkAll := p.otherDeleter != "" && len(request.Adopted[""]) > 0
	if p.lost != nil || p.takenOver != nil || mustMarkAll ||
		slices.ContainsFunc(p.wanted, func(m *member) bool { return m.Decision.Action != engine.ActionUpdate }) {
		return nil
	}
	return p
}

// readForEdit reads a record set once for a plan and its apply. It returns nil after an error too, which a listing will report.
func (s *Service) readForEdit(ctx context.Context, id RecordSetID) *engine.Object[RecordSet] {
	view := s.view(id.Zone)
	set := view.edited.Load(id.Key())
	switch {
	case set != nil && !view.records.isWritten(id.Key()):
	case id.Type == soaType:
		set, _ = s.getRecordSet(ctx, id)
	default:
		set, _ = s.observeRecordSet(ctx, id, false, true)
	}
	view.edited.Store(id.Key(), set)
	return set
}
